function figure(root, data) {
  let setting = 0;
  let [n, chi] = data.start;
  const colors = data.colors.map(lifted);
  const gray = lifted(data.constraintColor);
  const all = data.states.flat(3);
  const longest = Math.max(...all.map((row) => row.error + data.z95 * row.se));
  const width = (error) => percent(Math.max(0, error) / longest, 2);
  const contenders = (rows) => [...rows.keys()].filter((r) => rows[r].contender);

  const controls = box(root, "mv-controls");
  const setN = slider(controls, "Sample size n", data.n.map(String), (i) => show(i, chi));
  const setChi = slider(controls, "Complexity χ", data.chi.map(String), (j) => show(n, j));
  const choices = add(root, "div", {
    class: "mv-buttons",
    role: "group",
    "aria-label": "Setting",
  });
  const settings =
    data.setting.length < 2
      ? []
      : data.setting.map((name, k) => {
          const button = add(choices, "button", { type: "button" }, name);
          button.onclick = () => {
            setting = k;
            show(n, chi);
          };
          return button;
        });
  const verdict = add(root, "div", { class: "mv-verdict", "aria-live": "polite" });
  const columns = box(root, "mv-columns");
  const [left, right] = [box(columns, "mv-column"), box(columns, "mv-column")];

  box(left, "mv-heading", "Expected error, with its 95% interval");
  const bars = data.rule.map((name, r) => {
    const row = box(left, "mv-rule");
    const value = readout(row, name);
    const bar = box(row, "mv-bar");
    const parts = ["currentColor", gray, colors[r], stripes(gray, colors[r])].map((fill) =>
      add(bar, "div", { style: `background:${fill}` }),
    );
    return { row, value, parts, whisker: add(bar, "span"), sum: box(row, "mv-note") };
  });
  const slices = colors.map((color, r) => `${color} 0 ${percent((r + 1) / colors.length, 0)}`);
  legend(left, [
    ["Bayes error", "fill", "currentColor"],
    ["cost of constraint", "fill", gray],
    ["design cost", "fill", `linear-gradient(90deg, ${slices})`],
    ...(all.some((row) => row.design === null)
      ? [["both costs, unsplit", "fill", stripes(gray, "transparent")]]
      : []),
  ]);

  box(right, "mv-heading", "Which rule wins");
  const thinned = (values) =>
    [...values.entries()].filter(([k]) => values.length <= 12 || k % 2 === 0);
  const map = plot(right, {
    label: "A map of the winning rule, by complexity and sample size",
    x: [-0.5, data.chi.length - 0.5],
    y: [-0.5, data.n.length - 0.5],
    aspect: clamp((1.2 * data.n.length) / data.chi.length, 0.4, 0.9),
    axes: {
      xName: "complexity χ",
      yName: "sample size n",
      xTicks: thinned(data.chi),
      yTicks: thinned(data.n),
    },
    pick: (x, y) => show(nearest([...data.n.keys()], y), nearest([...data.chi.keys()], x)),
    moving(layer, view) {
      const [across, up] = [view.unit, view.height / data.n.length];
      const cell = (i, j) => ({
        x: view.x(j - 0.5) + 1,
        y: view.y(i + 0.5) + 1,
        width: across - 2,
        height: up - 2,
      });
      data.states[setting].forEach((row, i) =>
        row.forEach((rows, j) => {
          const tied = contenders(rows);
          const { y, height, ...rest } = cell(i, j);
          tied.forEach((r, k) =>
            add(layer, "rect", {
              ...rest,
              y: y + (k * height) / tied.length,
              height: height / tied.length,
              style: `fill:${colors[r]};opacity:${tied.length > 1 ? 0.28 : 0.55}`,
            }),
          );
          const initial = tied.length > 1 ? "" : data.letters[tied[0]];
          add(layer, "text", { x: view.x(j), y: view.y(i), class: "mv-count" }, initial);
        }),
      );
      add(layer, "rect", { ...cell(n, chi), rx: 2, class: "mv-cursor" });
    },
  });
  legend(
    right,
    data.rule.map((name, r) => [`${data.letters[r]}: ${name}`, "fill", colors[r]]),
  );
  box(
    right,
    "mv-note",
    "A letter marks a clear winner. A pale, divided square is too close to call.",
  );

  function show(i, j) {
    [n, chi] = [i, j];
    setN(n);
    setChi(chi);
    settings.forEach((button, k) => button.setAttribute("aria-pressed", k === setting));
    const rows = data.states[setting][n][chi];
    rows.forEach(({ error, se, bayes, constraint, design, contender }, r) => {
      const { row, value, parts, whisker, sum } = bars[r];
      const split = design !== null;
      const lengths = split ? [bayes, constraint, design, 0] : [bayes, 0, 0, error - bayes];
      parts.forEach((part, k) => (part.style.width = width(lengths[k])));
      whisker.style.left = width(error - data.z95 * se);
      whisker.style.width = width(2 * data.z95 * se);
      value.textContent = fixed(error);
      row.classList.toggle("mv-contender", contender);
      const costs = !split
        ? `${fixed(lengths[3])} unsplit`
        : `${constraint === 0 ? 0 : fixed(constraint)} constraint + ${fixed(design)} design`;
      sum.textContent = `${fixed(bayes)} Bayes + ${costs}`.replaceAll("+ −", "− ");
    });
    const names = contenders(rows).map((r) => data.rule[r]);
    verdict.textContent = `${names.length > 1 ? "Too close to call" : "Winner"}: ${names.join(", ")}`;
    map.draw();
  }
  show(n, chi);
}

function stripes(first, second) {
  return `repeating-linear-gradient(135deg, ${first} 0 3px, ${second} 0 6px)`;
}
