"""Glass and car as people save them, through Orange's own reader into the learner widget."""

import csv
import pickle
from itertools import combinations, permutations, product

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from Orange.data import DiscreteVariable, Domain, StringVariable, Table
from Orange.widgets.data import owcsvimport, oweditdomain
from Orange.widgets.utils.textimport import RowSpec

from orangecontrib.pairsvm.learner import PerPairSFSLearner
from orangecontrib.pairsvm.tables.checks import check_reading
from orangecontrib.pairsvm.tables.spellings import merged_columns
from orangecontrib.pairsvm.tables.warnings import header_doubts, suspicions
from orangecontrib.pairsvm.widgets.owperpairsvm import OWPerPairSVM
from tests.helpers import widget_case
from tests.helpers.data import ROOT, blobs, load, table


def rows_of(name):
    header, _, _, *rows = (
        (ROOT / "benchmarks" / "data" / f"{name}.tab").read_text(encoding="utf-8").splitlines()
    )
    return [line.split("\t") for line in [header, *rows[:: 1 if name == "glass" else 5]]]


def changed(rows, change, columns=slice(None, -1)):
    """`change(cell, row number)` applied below the header."""
    rows = [list(row) for row in rows]
    for number, row in enumerate(rows[1:]):
        row[columns] = [change(cell, number) for cell in row[columns]]
    return rows


def with_target(data, name):
    """As Select Columns does."""
    features, metas = (
        [v for v in part if v.name != name] for part in (data.domain.attributes, data.domain.metas)
    )
    return data.transform(Domain(features, data.domain[name], metas))


class TestCsv(widget_case.WidgetCase):
    @pytest.fixture(autouse=True)
    def folder(self, tmp_path):
        self.file = tmp_path / "data.csv"

    def read(self, rows, encoding="utf-8", target=True, **dialect):
        with self.file.open("w", encoding=encoding, newline="") as file:
            csv.writer(file, **dialect).writerows(rows)
        data = Table(str(self.file))
        return with_target(data, rows[0][-1]) if target else data

    def read_excel(self, rows):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(self.file.with_suffix(".xlsx"))
        return Table(str(self.file.with_suffix(".xlsx")))

    def imported(self, skip=(), header=0, **options):
        """The last CSV file through CSV File Import, with these Import Options."""
        marks = {**dict.fromkeys(skip, RowSpec.Skipped), header: RowSpec.Header}
        rowspec = [(range(row, row + 1), mark) for row, mark in marks.items()]
        widget = self.create_widget(owcsvimport.OWCSVFileImport)
        widget.set_selected_file(str(self.file), owcsvimport.Options(rowspec=rowspec, **options))
        widget.commit()
        return self.result(widget.Outputs.data)

    def assert_is_glass(self, data):
        data = with_target(data, "type")
        np.testing.assert_allclose(data.X, load("glass").X)
        assert len(data.domain.class_var.values) == 6
        assert self.learn(data)[1] == ""

    def learn(self, data):
        widget = self.create_widget(OWPerPairSVM, {"selection": "none", "method": "published"})
        self.feed(widget.Inputs.data, data)
        return self.result(widget.Outputs.model), self.messages(widget)

    def test_harmless_forms_give_the_clean_result(self):
        for name in ("glass", "car"):
            rows = rows_of(name)
            clean_data = self.read(rows)
            clean, _ = self.learn(clean_data)
            forms = [
                (rows, {"delimiter": ";"}),
                (rows, {"delimiter": "\t", "lineterminator": "\n"}),
                (rows, {"quoting": csv.QUOTE_ALL}),
                (rows, {"encoding": "utf-8-sig"}),
                (rows, {"encoding": "utf-16"}),
                (changed(rows, lambda cell, _: f" {cell} ", slice(None)), {}),
                ([*rows, [""] * len(rows[0]), []], {}),
            ]
            for form, how in forms:
                data = self.read(form, **how)
                model, messages = self.learn(data)
                assert messages == ""
                np.testing.assert_array_equal(
                    model(data[: len(clean_data)], 1), clean(clean_data, 1)
                )

    def test_no_target(self):
        model, messages = self.learn(self.read(rows_of("car"), target=False))
        assert model is None
        assert "File or Select Columns" in messages

    def test_classes_coded_as_numbers(self):
        codes = {name: str(k) for k, name in enumerate(load("glass").domain.class_var.values, 1)}
        rows = changed(rows_of("glass"), lambda cell, _: codes[cell], slice(-1, None))
        model, messages = self.learn(self.read(rows))
        assert model is None
        assert "'type' is numeric" in messages
        assert "make it categorical in File or Edit Domain" in messages
        cured = self.edited(self.read(rows), "type", oweditdomain.AsCategorical())
        assert len(self.learn(cured)[0].classes) == 6

    def test_decimal_commas_in_csv_and_in_excel(self):
        rows = changed(rows_of("glass"), lambda cell, _: cell.replace(".", ","))
        for data in (with_target(self.read_excel(rows), "type"), self.read(rows)):
            model, messages = self.learn(data)
            assert model is None
            assert "'Ba' and 'Fe' were read as categories" in messages
            assert "CSV File Import" in messages
            assert "set Decimal to a comma." in messages
        self.assert_is_glass(self.imported(decimal_separator=","))

    def test_most_columns_lost_as_text(self):
        data = self.read(changed(rows_of("glass"), lambda cell, _: f"{cell} %", slice(0, 7)))
        model, messages = self.learn(data)
        assert model is None
        assert "'K' and 'Ca' were read as text" in messages

    def test_thousands_separators(self):
        for marks, advice, options in [
            (",.", "set Grouping to a comma.", {"group_separator": ","}),
            (
                ".,",
                "a comma and Grouping to a point.",
                {"group_separator": ".", "decimal_separator": ","},
            ),
        ]:
            rows = changed(rows_of("glass"), lambda c, _: f"{float(c) * 1000:,.1f}", slice(1, 2))
            swap = str.maketrans(",.", marks)
            rows = changed(rows, lambda cell, _, swap=swap: cell.translate(swap))
            assert advice in self.learn(self.read([row[1::8] for row in rows]))[1]
            np.testing.assert_allclose(
                self.imported(**options).X[:, 0], load("glass").X[:, 1] * 1000
            )

    def test_a_refusal_can_be_overruled(self):
        data = self.read(changed(rows_of("glass"), lambda c, _: c.replace(".", ","), slice(8, 9)))
        with pytest.raises(ValueError, match="'Fe' were read as categories"):
            PerPairSFSLearner()(data)
        assert len(PerPairSFSLearner(accept_misread=True, selection="none")(data).classes) == 6
        widget = self.create_widget(OWPerPairSVM, {"selection": "none"})
        self.feed(widget.Inputs.data, data)
        box = widget.controls.accept_misread
        assert f"tick '{box.text()}'" in self.messages(widget)
        assert box.isVisibleTo(widget)
        box.click()
        assert self.result(widget.Outputs.model) is not None
        self.feed(widget.Inputs.data, load("iris")[:0])  # refused, but not as misread
        assert box.isVisibleTo(widget)
        box.click()
        assert not box.isVisibleTo(widget)

    def test_a_first_sheet_that_describes_the_data(self):
        notes = [[f"Column {k}", f"What column {k} holds", "mg/l"] for k in range(12)]
        for description in (
            [["Glass study"], ["Measured in spring."], ["See the next sheet."]],
            [["Variable", "Meaning", "Unit"], *notes],
            [["Glass study"], *notes],
            [["Glass study"]],
        ):
            book = openpyxl.Workbook()
            book.active.title = "About"
            for sheet, rows in ((book.active, description), (book.create_sheet("Data"), [[1, 2]])):
                for row in rows:
                    sheet.append(row)
            book.save(self.file.with_suffix(".xlsx"))
            messages = self.learn(Table(str(self.file.with_suffix(".xlsx"))))[1]
            assert "another Excel sheet" in messages

    def test_a_column_of_one_value_or_nothing_can_decide_the_class(self):
        X, y = blobs(classes=2, shift=0)
        for tick in ("yes", 1, 0, 7.5):
            rows = [[x, tick if c else "", "ab"[c]] for x, c in zip(X[:, 0], y, strict=True)]
            model = PerPairSFSLearner()(self.read([["x", "smokes", "class"], *rows]))
            model = pickle.loads(pickle.dumps(model))
            for some in (slice(None), slice(0, 1), slice(1, 2)):  # Orange guesses other types
                new = self.read([["x", "smokes"], *(row[:2] for row in rows[some])], target=False)
                np.testing.assert_array_equal(model(new), y[some])

    def test_a_survey_with_further_header_rows(self):
        header, *rows = rows_of("car")
        questions = [f"What do you think of its {name}?" for name in header]
        imports = [f"ImportId QID{k}" for k in range(len(header))]
        for extra, named in ([questions], "Row 1 of"), ([questions, imports], "Rows 1 to 2 of"):
            model, messages = self.learn(self.read([header, *extra, *rows]))
            assert model is None
            assert f"{named} the data" in messages
            assert extra[-1][0] in messages
            cured = with_target(self.imported(skip=range(1, 1 + len(extra))), header[-1])
            assert len(self.learn(cured)[0].classes) == 4

    def test_a_row_of_units(self):
        header, *rows = rows_of("glass")
        for units in (["", *["wt %"] * 8, ""], ["", "mg/l", *[""] * 8], ["-"] * 10):
            for data in (
                self.read_excel([header, units, *rows]),
                self.read([header, units, *rows]),
            ):
                message = self.learn(data)[1]
                assert all(fact in message for fact in ("Row 1 ", "units", f"'{units[1]}'"))
            self.assert_is_glass(self.imported(skip=[1]))

    def test_a_title_above_the_header(self):
        rows, pad = rows_of("glass"), [""] * 9
        for title, cause in [
            ([["Glass study", *pad], ["", *pad]], "A title was read"),
            ([["Glass study", *pad], ["Spring term", *pad]], "the names as row 2"),
            ([["Glass study"]], "has a title or notes above"),
        ]:
            assert cause in self.learn(self.read([*title, *rows], target=False))[1]
            self.assert_is_glass(self.imported(skip=range(len(title)), header=len(title)))
        assert "A title was read" in self.learn(self.read_excel([["Glass study"], *rows]))[1]

    def test_a_first_line_that_names_the_separator(self):
        model = PerPairSFSLearner(selection="none")(load("glass"))
        for name, mark in product(("car", "glass"), ",\t|;"):
            lines = [f"sep={mark}", *map(mark.join, rows_of(name))]
            self.file.write_text("\n".join(lines), encoding="utf-8-sig")
            data = Table(str(self.file))
            assert "first line, which starts with 'sep='" in self.learn(data)[1]
            with pytest.raises(ValueError, match=r"^The file's first line"):
                model(data)
        dialect = owcsvimport.textimport.Dialect(";", '"', None, True, False)
        self.assert_is_glass(self.imported(skip=[0], header=1, dialect=dialect))

    def test_new_data_with_a_title_or_a_second_header(self):
        for name in ("glass", "car"):
            header, *rows = rows_of(name)
            model = PerPairSFSLearner(selection="none")(self.read([header, *rows]))
            title, units = ["Study", *[""] * len(header[1:])], [f"in {k}s" for k in header]
            for form, cause in [
                ([title, header, *rows], "^A title was read"),
                ([title, header, rows[0]], "^A title was read"),
                ([["Study"], ["Spring"], header, *rows], "^A title .* the names as row 2"),
                ([header, units, *rows], "^Row 1 of the data is a second header"),
            ]:
                for data in (self.read(form, target=False), self.read_excel(form)):
                    with pytest.raises(ValueError, match=cause):
                        model(data)
            with_ids = [["Study"], *([f"no{k}", *row] for k, row in enumerate([header, *rows]))]
            with pytest.raises(ValueError, match="'Study', may be a title"):
                model(self.read(with_ids, target=False))

    def test_ordinary_new_data_is_not_blamed_on_its_header(self):
        header, *rows = rows_of("car")
        model = PerPairSFSLearner(selection="none")(self.read([header, *rows]))
        for first in ([""] * 6 + rows[0][6:], ["new", *rows[0][1:]], rows[-1]):
            for count in (1, 6, 100):
                assert len(model(self.read([header, first, *rows[:count]]))) == count + 1
        for columns in (slice(1), slice(3), slice(-1, None)):
            with pytest.raises(ValueError, match=r"^The data lacks .*\n.*that you have\.$"):
                model(self.read([row[columns] for row in [header, *rows]], target=False))

    def test_a_title_above_numbers_as_names(self):
        X, y = blobs(features=30)
        rows = [[*row, "abc"[kind]] for row, kind in zip(X, y, strict=True)]
        data = self.read_excel([["Spectra"], [*range(400, 430), "kind"], *rows])
        assert "A title was read" in self.learn(data)[1]

    def test_no_rows_and_an_empty_target(self):
        rows = rows_of("glass")
        assert "has no rows" in self.learn(self.read(rows[:1]))[1]
        empty = changed(rows, lambda *_: "", slice(-1, None))
        assert "no row has a known class" in self.learn(self.read(empty))[1]

    def edited(self, data, name, *changes):
        widget = self.create_widget(oweditdomain.OWEditDomain)
        self.feed(widget.Inputs.data, data)
        model = widget.variables_model
        place = [variable.vtype.name for variable in model].index(name)
        model.setData(model.index(place), list(changes), oweditdomain.TransformRole)
        widget.commit()
        return self.result(widget.Outputs.data)

    def test_one_column_of_numbers_read_as_text(self):
        for change, cause in [
            (lambda cell, _: cell.replace(".", ","), "Decimal to a comma"),
            (lambda cell, _: f"{float(cell) * 1000:,.1f}", "commas"),
            (lambda cell, _: f"{cell} %", "not a plain number"),
            (lambda cell, _: f"({cell})", "not a plain number"),
            (lambda cell, row: "n.d." if row == 50 else cell, "'n.d.'"),
            (lambda cell, row: "<0.01" if row == 50 else cell, "'<0.01'"),
        ]:
            _, messages = self.learn(self.read(changed(rows_of("glass"), change, slice(1, 2))))
            assert "'Na' were read as text" in messages
            assert cause in messages

    def test_a_stray_word_is_cured_in_edit_domain(self):
        for column in (1, 8):  # one is read as text, the other as categories
            rows = changed(
                rows_of("glass"),
                lambda cell, row: "n/a" if row == 5 else cell,
                slice(column, column + 1),
            )
            data, name = self.read(rows), rows[0][column]
            assert "Numeric in Edit Domain" in self.learn(data)[1]
            expected = load("glass").X[:, column].copy()
            expected[5] = np.nan
            cured = self.edited(data, name, oweditdomain.AsContinuous())
            np.testing.assert_allclose(cured.get_column(name).astype(float), expected)

    def test_a_long_dash_for_a_minus(self):
        rows = changed(rows_of("glass"), lambda cell, _: f"\N{MINUS SIGN}{cell}", slice(1, 2))
        assert "is a long dash" in self.learn(self.read(rows))[1]

    def test_row_numbers(self):
        header, *rows = rows_of("glass")
        for ids in (range(214), range(1000, 3140, 10), np.cumsum(np.arange(214) % 7 + 1)):
            numbered = [[number, *row] for number, row in zip(ids, rows, strict=True)]
            assert (
                "'No.' seemed to number the rows"
                in self.learn(self.read([["No.", *header], *numbered]))[1]
            )

    def test_labels_that_differ_in_capitals(self):
        rows = changed(
            rows_of("glass"), lambda cell, row: cell.title() if row == 3 else cell, slice(-1, None)
        )
        model, messages = self.learn(self.read(rows))
        assert "In 'type', labels that differ in capitals or spacing were merged" in messages
        assert len(model.classes) == 6
        data = self.read(rows)
        merged = oweditdomain.CategoriesMapping(
            [(v, v.lower()) for v in data.domain.class_var.values]
        )
        self.assert_is_glass(self.edited(data, "type", merged))


@pytest.mark.parametrize("twin", ["A B", "a  b", "a\xa0b", "a_b", "a b\0", "a b.", "\u200ba b"])
def test_labels_that_look_alike(twin):
    assert merged_columns(table(np.eye(2), np.arange(2), classes=["a b", twin])) == ("class",)


@pytest.mark.parametrize(
    "name", ["iris", "wine", "glass", "ecoli", "vehicle", "yeast", "car", "segmentation", "vowel"]
)
def test_clean_data_gets_no_warning(name):
    assert suspicions(load(name)) == []


def with_categories(values, rows=120):
    X, y = blobs(rows=rows)
    return table(X, y).add_column(
        DiscreteVariable("x", values=values),
        np.random.default_rng(0).permutation(rows) % len(values),
    )


def ticked(choose):
    return [",".join(each) for count in (1, 2) for each in choose("1234567", count)]


@pytest.mark.parametrize(
    "values",
    [
        ticked(combinations),
        ticked(permutations),
        [*ticked(combinations), "1,2,3", "2,4,5"],
        ["red, green", "blue, red", "a,b", "c,d", "e,f"],
        [str(code) for code in range(10_000, 10_040)],
        [f"{low}.5 - {low + 1}.5" for low in range(30)],
        [f"{day:02}.03.2020" for day in range(1, 30)],
        *(
            [band.format(k * 10**n) for n in range(3, 9) for k in (1, 5)]
            for band in ("{:,}+", "<{:,}", "${:,}", "{:,}", "{:,} IU")
        ),
        ["0,2 l", "0,25 l", "0,33 l", "0,5 l", "0,75 l", "1,0 l", "1,5 l"],
        [
            f"{size} {kind}"
            for size in ("1,2", "1,4", "1,6", "1,9", "2,0")
            for kind in ("TDI", "TSI")
        ],
    ],
    ids=lambda values: values[-1],
)
def test_fair_categories_get_no_message(values):
    data = with_categories(values)
    assert PerPairSFSLearner().settled(data).group_by is None
    assert suspicions(data) == []


@pytest.mark.parametrize(
    "values",
    [
        [*(f"{code}.{code % 9}1" for code in range(250, 290)), "V45.81"],
        [*(f"{major}.{minor}" for major in range(4, 9) for minor in range(5)), "unknown"],
        ["1,0", "1,2", "1,4", "1,6", "1,8", "2,0"],
    ],
    ids=lambda values: values[-1],
)
def test_what_may_be_codes_or_measurements_fits_with_a_warning(values):
    data = with_categories(values)
    assert len(PerPairSFSLearner(selection="none")(data).features) == 5
    assert "right for codes, but not for measurements" in suspicions(data)[0]


@given(
    st.sampled_from(["titanic", "zoo", "heart_disease", "iris"]),
    st.integers(0, 999),
    st.integers(8, 100),
)
def test_no_ordinary_first_row_is_taken_for_a_header(name, seed, rows):
    data, random = Table(name), np.random.default_rng(seed)
    data = data[random.permutation(len(data))[:rows]].copy()
    with data.unlocked():
        data.X[0, random.random(data.X.shape[1]) < random.random() * 2] = np.nan
    check_reading(data)
    assert header_doubts(data) == []


@given(st.integers(0, 999), st.integers(1, 12), st.booleans())
def test_rising_curves_without_names_are_no_title(seed, first_class, has_target):
    y = np.repeat([0, 1, 2], [first_class, 30, 30])
    X = np.random.default_rng(seed).random((len(y), 20)).cumsum(axis=1)
    data = table(X, y, [f"Feature {k + 1}" for k in range(20)])
    data = data if has_target else data.transform(Domain(data.domain.variables))
    check_reading(data)
    assert bool(header_doubts(data)) == (first_class == 1)  # then it could be the row of names


@given(st.integers(0, 999), st.sampled_from(["{}A", "{} kg", "#{}", "{}-1"]))
def test_codes_among_the_metas_are_never_refused_as_lost_numbers(seed, pattern):
    data = table(*blobs(features=1))
    for name, codes in enumerate(np.random.default_rng(seed).integers(9999, size=(3, 90))):
        texts = np.array(list(map(pattern.format, codes)), object)
        data = data.add_column(StringVariable(str(name)), texts, to_metas=True)
    check_reading(data)


def test_genotypes_are_not_one_label_typed_in_three_ways():
    assert suspicions(with_categories(["AA", "Aa", "aa"])) == []
