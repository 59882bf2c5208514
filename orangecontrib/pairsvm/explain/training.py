"""What a user should know about how a model's training went."""

from dataclasses import dataclass

from ..model import PerPairSFSModel


@dataclass(frozen=True)
class Training:
    pairs: int
    rough_pairs: int  # their solver stopped at its step limit
    sample_rows: int | None  # if features were chosen on a sample of some pair's rows


def training_of(model: PerPairSFSModel) -> Training:
    ensemble = model.ensemble
    sampled = [pair.searched_rows for pair in ensemble.pairs if pair.is_sampled]
    return Training(
        pairs=len(ensemble.pairs),
        rough_pairs=sum(not pair.converged for pair in ensemble.pairs),
        sample_rows=int(round(max(sampled), -1) or max(sampled)) if sampled else None,
    )
