import numpy as np
from Orange.data import StringVariable


def with_subjects(data, subjects):
    names = np.array([f"s{each}" for each in subjects], object)
    return data.add_column(StringVariable("subject"), names, to_metas=True)
