"""What a column's name says about whether it names subjects."""

import re
from enum import Enum
from functools import lru_cache

from Orange.data import Variable


class Naming(Enum):
    PATIENT = "means nothing else, as 'Patient' and 'animal_id'"
    SUBJECT = "may be a true feature too, as 'Subject' or 'Animal'"
    SAMPLE = "may also count the repeats of one subject"
    ID = "names something, as 'cow_id' or 'PID'"
    OTHER = "says nothing"
    KIND = "is that of a finer class or a batch"


NAMES_SUBJECTS = (Naming.PATIENT, Naming.SUBJECT)
TELLING = (*NAMES_SUBJECTS, Naming.SAMPLE, Naming.ID)


def _whole_name(words: str) -> re.Pattern[str]:
    """A name made of one of the words, as in 'Patient', 'patient_id' or 'SampleNo.'."""
    filler = r"(?:[\W_]|id|identifier|no|nr|num|number|code|name|label|key|tag)"
    return re.compile(rf"{filler}*(?:{words})(?P<plural>s)?{filler}*", re.IGNORECASE)


PATIENT = _whole_name("patient|participant|subj")
SUBJECT = _whole_name(
    "subject|person|individual|donor|volunteer|speaker|user|respondent|animal|mouse|rat"
)
SAMPLE = _whole_name("sample|specimen|id")
KIND = re.compile(r"type|class|categor|species|variet|breed|label|cluster|batch", re.IGNORECASE)
# Whole words only, or 'lipid' and 'ACID' would count.
ID = re.compile(
    r"(?i:(^|[\W_])([a-z]?id|u?subjid|uuid|mrn)($|[\W_])|\w[\W_]+(no|nr|tag)\W*$)|[a-z](ID|Id)$"
)


def naming_of(variable: Variable) -> Naming:
    return _naming(variable.name, variable.is_continuous)


@lru_cache(maxsize=2**15)  # every fold of a gene table asks about thousands of names
def _naming(name: str, is_numeric: bool) -> Naming:
    patient, subject, sample = (each.fullmatch(name) for each in (PATIENT, SUBJECT, SAMPLE))
    if not (match := patient or subject or sample):
        return Naming.KIND if KIND.search(name) else Naming.ID if ID.search(name) else Naming.OTHER
    if match["plural"] and is_numeric:
        return Naming.ID if ID.search(name) else Naming.OTHER  # a count, as 'Individuals'
    if sample:
        return Naming.SAMPLE
    return Naming.PATIENT if patient or ID.search(name) else Naming.SUBJECT
