"""Move each figure of the built book, and compare what it shows with the library."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from scipy.stats import norm
from sklearn.svm import SVC

import smallsample as ss
from smallsample.plots import movable

WELCOME, GRID = "welcome", "complexity/grid-model"
TERMS = "complexity/does-complexity-pay"
MARGIN, OUTLIER = "margins/margin-limit", "margins/soft-margins"
every_figure = pytest.mark.parametrize("name", [WELCOME, GRID, TERMS, MARGIN, OUTLIER])
GRID_WINDOW = [(-0.1, 1.1)] * 2


class Figure:
    """The movable figure on an open page."""

    def __init__(self, page):
        self.page = page
        self.root = page.locator(".smallsample-movable")
        self.live, self.still = (
            self.root.locator(f".mv-{k}") for k in ("live", "still")
        )
        self.find = self.live.locator
        source = self.root.locator("script[type='application/json']")
        self.data = json.loads(source.text_content())

    def value(self, name):
        text = self.find(f"[data-value='{name}']").inner_text()
        return float(text.strip("%°"))

    def slider(self, name):
        return self.live.get_by_role("slider", name=name)

    def pixel(self, point, window, plot=0):
        """Where on the screen a plot shows a point."""
        frame = self.find(".mv-frame").nth(plot)
        frame.evaluate("e => e.scrollIntoView({block: 'center', behavior: 'instant'})")
        box = frame.bounding_box()
        across, up = (np.interp(v, ends, (0, 1)) for v, ends in zip(point, window))
        return box["x"] + across * box["width"], box["y"] + (1 - up) * box["height"]

    def draws(self, w, b, window, index=0):
        """Whether the drawn line lies on the hyperplane."""

        def read(element, *names):
            return [float(element.get_attribute(name)) for name in names]

        x, y, *size = read(self.find(".mv-frame").first, "x", "y", "width", "height")
        ends = read(self.find(".mv-plane").nth(index), "x1", "y1", "x2", "y2")
        shares = (np.reshape(ends, (2, 2)) - [x, y + size[1]]) / size * [1, -1]
        points = np.array(window)[:, 0] + shares * np.ptp(window, axis=1)
        gaps = (points @ np.ravel(w) + b) / np.linalg.norm(w)
        return abs(gaps).max() < 0.002 * np.linalg.norm(points[1] - points[0])


@pytest.fixture
def figure(site, open_page):
    return lambda name, **how: Figure(open_page(site / f"book/{name}.html", **how))


def grid_shown(shown):
    buttons = shown.find(".mv-cells button").all()
    pressed = [button.get_attribute("aria-pressed") == "true" for button in buttons]
    return np.reshape(pressed, (3, 3)).astype(int)


def assert_shows_grid(shown, labels):
    assert (grid_shown(shown) == labels).all()
    for k, measure in enumerate(["planes", "tree", "traces"]):
        chi = ss.complexity(labels, measure=measure)
        assert shown.value(measure) == chi
        assert shown.find(".mv-witness").nth(k).locator(".mv-cut").count() == chi
    assert shown.find(".mv-trace").count() == len(ss.grids.witness(labels).boxes)
    model = ss.grid_model(labels, 1 / 6)
    best = ss.best_hyperplane(model)
    assert shown.value("Bayes") == pytest.approx(model.bayes_error(), abs=7e-4)
    assert shown.value("Best hyperplane") == pytest.approx(model.error(best), abs=6e-4)
    if best.w.any():
        assert shown.draws(best.w, best.b, GRID_WINDOW)
    else:
        assert shown.find(".mv-plane").count() == 0
        assert f"always saying class {int(best.b > 0)}" in shown.live.inner_text()

    points = np.random.default_rng(0).uniform(-0.09, 1.09, (400, 2))
    points = points[abs(np.diff(model.log_joint(points)).ravel()) > 0.05]
    shaded = shown.find(".mv-bayes").evaluate(
        "(path, points) => points.map(p => path.isPointInFill(new DOMPoint(...p)))",
        (points * shown.data["pathUnits"]).tolist(),
    )
    assert shaded == model.predict(points).astype(bool).tolist()


@pytest.mark.parametrize("name", [WELCOME, GRID])
def test_the_grid_shows_the_librarys_values_for_the_cells_clicked(figure, name):
    shown = figure(name)
    labels = grid_shown(shown)
    for cell in [(0, 2), (1, 0), (2, 2), (1, 1), (0, 1), (2, 0)]:
        shown.page.mouse.click(*shown.pixel((np.add(cell, 0.5)) / 3, GRID_WINDOW))
        labels[cell] ^= 1
        assert_shows_grid(shown, labels)
    shown.live.get_by_role("button", name="Island").click()
    assert_shows_grid(shown, np.pad([[1]], 1))
    shown.live.get_by_role("button", name="middle center").click()
    assert_shows_grid(shown, np.zeros((3, 3), int))


def test_the_grid_answers_to_keys_and_to_a_finger(figure):
    shown = figure(WELCOME, width=375, touch=True)
    labels, address = grid_shown(shown), shown.page.url
    shown.find(".mv-cells [tabindex='0']").focus()
    for key in ("ArrowRight", "ArrowRight", "ArrowDown", "Space"):
        shown.page.keyboard.press(key)
    shown.page.touchscreen.tap(*shown.pixel((1 / 6, 5 / 6), GRID_WINDOW))
    labels[[2, 0], [0, 2]] ^= 1
    assert_shows_grid(shown, labels)
    assert shown.page.url == address


def test_the_error_terms_are_the_librarys(figure):
    shown = figure(TERMS)
    shown.live.get_by_role("button", name="little overlap").click()
    for name, steps in [("Sample size n", 1), ("Complexity χ", 2)]:
        for key in ["Home"] + ["ArrowRight"] * steps:
            shown.slider(name).press(key)
    assert shown.slider("Sample size n").get_attribute("aria-valuetext") == "20"
    assert shown.slider("Complexity χ").get_attribute("aria-valuetext") == "3"

    models = [ss.grid_model(g, 1 / 12) for g in ss.grids.configurations((3, 3), 3)]
    bayes = np.mean([model.bayes_error() for model in models])
    best = np.mean([model.error(ss.best_hyperplane(model)) for model in models])
    rules = {"Linear SVM": ss.rules.LinearSVM(), "3NN": ss.rules.NearestNeighbors()}
    fresh = ss.chi_errors(rules, sigma=1 / 12, n=20, chi=3, repeats=960).set_index(
        "rule"
    )
    stored = dict(zip(shown.data["rule"], shown.data["states"][1][1][2]))
    for rule, least in [("Linear SVM", best), ("3NN", bayes)]:
        error = shown.value(rule)
        assert error == pytest.approx(stored[rule]["error"], abs=5.1e-4)
        noise = np.hypot(fresh["se"][rule], stored[rule]["se"])
        assert error == pytest.approx(fresh["error"][rule], abs=6 * noise)
        row = shown.find(".mv-rule", has_text=rule)
        words = row.locator(".mv-note").inner_text().replace("− ", "+ -").split()
        terms = [bayes, least - bayes, error - least]
        assert list(map(float, words[::3])) == pytest.approx(terms, abs=0.002)
    assert "unsplit" in shown.find(".mv-rule", has_text="Neural net").inner_text()


def test_a_tap_on_the_map_names_the_winner_or_the_contenders(figure):
    shown = figure(TERMS, width=375, touch=True)
    window = [(-0.5, len(shown.data[key]) - 0.5) for key in ("chi", "n")]
    for n, chi in [(0, 0), (6, 10), (3, 5)]:
        shown.page.touchscreen.tap(*shown.pixel((chi, n), window))
        assert shown.slider("Sample size n").input_value() == str(n)
        rows = pd.DataFrame(shown.data["states"][0][n][chi], shown.data["rule"])
        outcome, names = shown.find(".mv-verdict").inner_text().split(": ")
        assert names.split(", ") == list(rows.index[rows["contender"]])
        assert rows["error"].idxmin() in names
        assert outcome == ("Too close to call" if "," in names else "Winner")


def test_the_parzen_plane_is_the_librarys_at_each_bandwidth(figure):
    shown = figure(MARGIN, touch=True)
    X, y, window = (shown.data[key] for key in ("points", "labels", "window"))
    widest, slider = ss.max_margin_hyperplane(X, y), shown.slider("Bandwidth σ")
    assert shown.value("Maximal margin") == pytest.approx(widest.margin(X), abs=1e-4)
    for key in ("End", "PageDown", "tap", "ArrowLeft", "Home"):
        before = slider.input_value()
        slider.tap() if key == "tap" else slider.press(key)
        assert slider.input_value() != before
        sigma = shown.data["sigmas"][int(slider.input_value())]
        assert float(slider.get_attribute("aria-valuetext")) == float(f"{sigma:.3g}")
        fit = ss.ParzenHyperplane(sigma=sigma, random_state=1).fit(X, y)
        assert shown.draws(fit.coef_, fit.intercept_, window)
        gaps = abs(fit.decision_function(X))
        angle = np.degrees(np.arccos(fit.coef_[0] @ widest.w))
        assert shown.value("Parzen margin") == pytest.approx(gaps.min(), abs=1e-4)
        assert shown.value("Angle between the planes") == pytest.approx(angle, abs=0.01)
        weights = norm.pdf(gaps / sigma) / norm.pdf(gaps / sigma).sum()
        radii = [
            float(disk.get_attribute("r")) for disk in shown.find(".mv-weight").all()
        ]
        areas = np.square(radii)
        assert areas / areas.sum() == pytest.approx(weights, abs=1e-4)
        written = [float(t[:-1]) for t in shown.find(".mv-share").all_text_contents()]
        assert written == pytest.approx(100 * weights[weights >= 0.01], abs=0.51)
    assert angle < 0.1


def assert_shows_outlier(shown, place):
    X, y = [*shown.data["points"], place], [*shown.data["labels"], 0]
    truth = ss.LabeledMixture([[-1, 0], [1, 0]], [0, 1], sigma=1)
    rules = {
        "Soft margin": SVC(kernel="linear", C=1, tol=1e-8),
        "Parzen hyperplane": ss.ParzenHyperplane(sigma=1, random_state=1),
    }
    said = shown.slider("Outlier").get_attribute("aria-valuetext")
    assert said.startswith("at {:g}, {:g}:".format(*place))
    for index, (name, rule) in enumerate(rules.items()):
        fit = rule.fit(X, y)
        assert shown.value(name) == pytest.approx(100 * truth.error(fit), abs=0.06)
        assert shown.draws(fit.coef_, fit.intercept_, shown.data["window"], index)


def test_the_outlier_follows_the_mouse_and_the_keys(figure):
    shown = figure(OUTLIER)
    window, mouse = shown.data["window"], shown.page.mouse
    assert_shows_outlier(shown, (-1.2, -3))
    mouse.move(*shown.pixel((-1.2, -3), window))
    mouse.down()
    mouse.move(*shown.pixel((0.1, -3.7), window), steps=4)
    assert_shows_outlier(shown, (0, -3.6))
    mouse.up()
    for key in ("ArrowRight", "ArrowDown", "ArrowDown"):  # The last meets the edge.
        shown.page.keyboard.press(key)
    assert_shows_outlier(shown, (0.6, -4.2))


def test_a_finger_drags_the_outlier_but_scrolls_from_elsewhere(figure):
    shown = figure(OUTLIER, width=375, touch=True)
    window = shown.data["window"]
    session = shown.page.context.new_cdp_session(shown.page)

    def swipe(start, end):
        path = np.linspace(shown.pixel(start, window), shown.pixel(end, window), 6)
        for kind, (x, y) in zip(["touchStart"] + ["touchMove"] * 5, path.tolist()):
            touch = {"type": kind, "touchPoints": [{"x": x, "y": y}]}
            session.send("Input.dispatchTouchEvent", touch)
        session.send(
            "Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []}
        )

    swipe((-1.2, -3), (9, 3))
    assert_shows_outlier(shown, (9, 3))
    swipe((3, -4), (3, 4))
    assert_shows_outlier(shown, (9, 3))


@every_figure
@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (375, "dark")])
def test_a_figure_fits_and_is_accessible_and_prints_still(
    figure, axe, name, width, scheme
):
    shown = figure(name, width=width, scheme=scheme)
    assert shown.live.is_visible() and not shown.still.is_visible()
    box = shown.live.bounding_box()
    assert box["width"] > min(0.75 * width, 600) and box["x"] + box["width"] <= width
    assert shown.live.evaluate("e => e.scrollWidth <= e.clientWidth")
    shown.root.evaluate("e => e.closest('article').replaceChildren(e)")
    assert axe(shown.page) == []
    shown.page.emulate_media(media="print")
    assert shown.still.is_visible() and not shown.live.is_visible()


@every_figure
def test_without_scripts_a_light_figure_shows_its_picture(site, figure, name):
    shown = figure(name, javascript=False)
    assert shown.still.bounding_box()["height"] > 150 and shown.live.count() == 0
    assert len(shown.still.get_attribute("alt").split()) > 15
    page = BeautifulSoup((site / f"book/{name}.html").read_bytes(), "html.parser")
    assert len(page.select_one(".smallsample-movable").encode()) < 1_000_000


@pytest.mark.parametrize(("design", "text"), [(-1e-4, "+ 0.000"), (-0.01, "− 0.010")])
def test_a_cost_below_zero_has_one_sign(open_page, tmp_path, design, text):
    row = dict(rule="A", n=9, chi=1, error=0.1 + design, se=0.01, contender=True)
    row |= dict(bayes=0.1, constraint=0, design=design)
    html = movable.error_terms([row], start=(9, 1))._repr_html_()
    path = tmp_path / "page.html"
    path.write_text(f'<!DOCTYPE html><meta charset="utf-8">{html}', encoding="utf-8")
    shown = open_page(path).inner_text(".mv-rule .mv-note")
    assert shown == f"0.100 Bayes + 0 constraint {text} design"


def test_a_rules_name_stays_text_and_figures_share_a_page(open_page, tmp_path):
    name = '</script><b class="mine">k < 3 & $\\x$ {0}</b> <!--'
    row = dict(rule=name, setting=name, n=9, chi=1, error=0.3, se=0.01, contender=True)
    row |= dict(bayes=0.1, constraint=0, design=0.2, plane=ss.Hyperplane([1, 0], 0))
    places = [row | dict(x1=a, x2=b) for a in (0, 1) for b in (0, 1)]
    bars = movable.error_terms([row, row | dict(setting="other")], start=(9, 1))
    lines = movable.outlier(
        [[-1, 0]], [0], places, label=1, without=[row], start=(0, 0)
    )
    body = "".join(each._repr_html_() for each in (bars, lines, bars))
    path = tmp_path / "page.html"
    path.write_text(f'<!DOCTYPE html><meta charset="utf-8">{body}', encoding="utf-8")
    page = open_page(path)
    assert page.locator(".mine").count() == 0
    assert page.locator(".mv-readout > span").all_text_contents() == [name] * 3
    for image in page.locator("img").all():
        assert name in image.get_attribute("alt")


def numbers(text):
    return set(re.findall(r"[\d.]*\d%?", text))


def steps_of(shown):
    """The numbers that each step of the list below a figure quotes from the run."""
    cell = shown.page.locator("div.cell", has=shown.root)
    steps = cell.locator("xpath=following-sibling::ol[1]/li").all()
    return [numbers(" ".join(s.locator(".value").all_inner_texts())) for s in steps]


def on_screen(shown):
    return numbers(shown.live.inner_text())


def test_the_steps_for_the_margin_quote_what_is_on_the_screen(figure):
    shown = figure(MARGIN)
    slider, (first, second, third) = shown.slider("Bandwidth"), steps_of(shown)
    slider.press("End")
    assert first and first <= on_screen(shown)
    on_the_way = []
    for _ in range(100):
        slider.press("ArrowLeft")
        on_the_way.append(on_screen(shown))
    assert second and any(second <= screen for screen in on_the_way)
    assert third and third <= on_screen(shown)


def test_the_steps_for_the_error_terms_quote_what_is_on_the_screen(figure):
    shown = figure(TERMS)
    first, _, third, fourth = steps_of(shown)
    assert first and first <= on_screen(shown)
    shown.slider("Sample size").press("End")
    assert third and third <= on_screen(shown)
    shown.live.get_by_text("little overlap").first.click()
    assert fourth and fourth <= on_screen(shown)


def test_the_steps_for_the_outlier_quote_what_is_on_the_screen(figure):
    shown = figure(OUTLIER)
    point = shown.find("[tabindex='0']").first
    moves = ("ArrowRight", 4), ("ArrowRight", 40), ("ArrowUp", 40)
    for (key, presses), quoted in zip(moves, steps_of(shown), strict=True):
        for _ in range(presses):
            point.press(key)
        assert quoted and quoted <= on_screen(shown)
