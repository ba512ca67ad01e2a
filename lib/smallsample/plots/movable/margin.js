function figure(root, data) {
  let step = data.start;
  const [parzenColor, widestColor] = data.colors.map(lifted);
  const logs = data.sigmas.map(Math.log10);
  const texts = data.sigmas.map((sigma) => sigma.toPrecision(3));

  box(root, "mv-hint", "Slide σ to the left, toward 0.");
  const setSlider = slider(box(root, "mv-controls"), "Bandwidth σ", texts, show);
  const columns = box(root, "mv-columns");
  const [left, right] = [box(columns, "mv-column"), box(columns, "mv-column")];

  const stage = plot(left, {
    label: "The sample, the Parzen hyperplane and the maximal-margin hyperplane",
    x: data.window[0],
    y: data.window[1],
    axes: { xName: "x₁", yName: "x₂" },
    still(layer, view) {
      const band = `stroke-width:${2 * data.widestMargin * view.unit};opacity:0.1`;
      planeLine(layer, view, data.widest, { style: `stroke:${widestColor};${band}` });
      planeLine(layer, view, data.widest, {
        class: "mv-dashed",
        style: `stroke:${widestColor}`,
      });
    },
    moving(layer, view) {
      const places = data.points.map(([x, y]) => [view.x(x), view.y(y)]);
      const weights = data.weights[step];
      const radii = weights.map((weight) => 0.11 * view.width * Math.sqrt(weight));
      places.forEach(([cx, cy], i) => {
        const style = `color:${classColor(data.labels[i])}`;
        add(layer, "circle", { cx, cy, r: radii[i], class: "mv-weight", style });
      });
      planeLine(layer, view, data.planes[step], {
        class: "mv-plane",
        style: `stroke:${parzenColor}`,
      });
      places.forEach(([x, y], i) => marker(layer, x, y, data.labels[i], 4));
      places.forEach(([x, y], i) => {
        const outward = (data.labels[i] ? -1 : 1) * Math.sign(data.widest[1] || 1);
        const at = {
          x,
          y: y + outward * (Math.max(radii[i], 4) + 8),
          class: "mv-share",
          "data-point": i,
        };
        if (weights[i] >= 0.01) add(layer, "text", at, percent(weights[i], 0));
      });
      // A ruler of length σ, to hold against the margin.
      const [x, y] = [view.left + 10, view.top + 12];
      const length = data.sigmas[step] * view.unit;
      add(layer, "path", { d: `M${x} ${y - 4}v8m0 -4h${length}m0 -4v8`, class: "mv-ruler" });
      add(layer, "text", { x: x + length + 9, y }, "σ");
    },
  });

  const range = [logs[0], logs.at(-1)];
  const decades = roundTicks(range, 4).filter(([power]) => Number.isInteger(power));
  const curves = plot(right, {
    label: "Each point's share of the force against the bandwidth",
    x: range,
    y: [0, 1.08 * Math.max(...data.weights.map((row) => Math.max(...row)))],
    aspect: 0.68,
    axes: {
      xName: "bandwidth σ",
      yName: "share of the force",
      xTicks: (decades.length > 1 ? decades : range.map((end) => [end])).map(([power]) => [
        power,
        Number((10 ** power).toPrecision(2)),
      ]),
    },
    pick: (x) => show(nearest(logs, x)),
    still(layer, view) {
      data.labels.forEach((label, i) => {
        const points = data.weights.map((row, k) => [view.x(logs[k]), view.y(row[i])]);
        add(layer, "polyline", {
          points,
          class: "mv-curve",
          style: `stroke:${classColor(label)}`,
        });
      });
    },
    moving(layer, view) {
      const x = view.x(logs[step]);
      add(layer, "path", { d: `M${x} ${view.top}v${view.height}`, class: "mv-ruler" });
      data.weights[step].forEach((weight, i) =>
        marker(layer, x, view.y(weight), data.labels[i], 3.5),
      );
    },
  });

  const numbers = add(right, "div", {
    class: "mv-numbers",
    "aria-live": "polite",
    "aria-atomic": true,
  });
  const angle = readout(numbers, "Angle between the planes");
  const margin = readout(numbers, "Parzen margin");
  readout(numbers, "Maximal margin").textContent = fixed(data.widestMargin, 4);
  legend(root, [
    ...classKeys,
    ["Parzen hyperplane", "line", parzenColor],
    ["maximal margin", "dashed", widestColor],
    ["share of the force, as area", "ring", "currentColor"],
  ]);

  function show(next) {
    step = next;
    setSlider(step);
    angle.textContent = `${fixed(data.angles[step], 2)}°`;
    margin.textContent = fixed(data.margins[step], 4);
    stage.draw();
    curves.draw();
  }
  show(step);
}
