// What is too wide for the screen scrolls in its own box, from the keyboard too, and a
// table or formula says so.
function markWideBoxes(article) {
  for (const math of article.querySelectorAll("span.math")) {
    if (math.querySelector("svg")?.getBoundingClientRect().width > math.clientWidth + 2) {
      math.classList.add("wide");
      math.tabIndex = 0;
    }
  }
  const hinted = ".text_html, .report, .pst-scrollable-table-container, div.math > *";
  for (const box of article.querySelectorAll(`${hinted}, pre, .sig`)) {
    const scrolls = box.scrollWidth > box.clientWidth + 1 && !box.matches(".eqno");
    if (scrolls) box.tabIndex = 0;
    else if (box.matches("mjx-container")) box.removeAttribute("tabindex");
    if (box.matches(hinted)) {
      box.classList.toggle("scrolls", scrolls);
      hint(box.closest("div.math") ?? box, scrolls);
    }
  }
}

function hint(box, scrolls) {
  const shown = box.previousElementSibling?.matches(".scroll-hint");
  if (shown && !scrolls && !box.querySelector(".scrolls")) box.previousElementSibling.remove();
  if (scrolls && !shown) {
    box.insertAdjacentHTML("beforebegin", '<div class="scroll-hint">Scroll sideways →</div>');
  }
}

// On a phone a figure's labels are too small to read, so a tap shows it at full size.
function letFiguresEnlarge(article) {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  dialog.className = "enlarged";
  dialog.ariaLabel = "The figure, enlarged";
  dialog.onclick = () => dialog.close();
  for (const image of article.querySelectorAll(".cell_output img:not(.mv-still)")) {
    const button = document.createElement("button");
    button.className = "enlarge";
    image.replaceWith(button);
    button.append(image);
    button.onclick = () => {
      dialog.innerHTML = '<button class="close">Close</button>';
      dialog.append(image.cloneNode());
      dialog.showModal();
      dialog.scrollTo(0, 0);
    };
  }
}

// A fold's bar only folds. sphinx-togglebutton takes a click on anything inside it, such as
// a solution's link to its exercise, for one on the last fold that it met; see book.css too.
function unlinkBars(article) {
  for (const link of article.querySelectorAll(".dropdown > .admonition-title a")) {
    link.replaceWith(...link.childNodes);
  }
}

function closeDrawersOnChoice() {
  for (const drawer of document.querySelectorAll("dialog[id$='sidebar-modal']")) {
    drawer.addEventListener("click", (event) => event.target.closest("a") && drawer.close());
  }
}

// From a file:// address, a browser shows a notebook's JSON and will not download it. It
// does run a script, so booktools.from_file writes one beside each notebook.
function downloadFromFile(event) {
  const link = event.target.closest("a[download][href$='.ipynb']");
  if (!link) return;
  event.preventDefault();
  window.saveNotebook = (text) => {
    const href = URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" }));
    const download = link.pathname.split("/").pop();
    Object.assign(document.createElement("a"), { href, download }).click();
  };
  const script = document.body.appendChild(document.createElement("script"));
  script.src = `${link.href}.js`;
}

if (location.protocol === "file:") addEventListener("click", downloadFromFile);

addEventListener("DOMContentLoaded", () => {
  closeDrawersOnChoice();
  const article = document.querySelector(".bd-article");
  if (!article) return;
  letFiguresEnlarge(article);
  unlinkBars(article);
});

addEventListener("load", async () => {
  await window.MathJax?.startup?.promise;
  const article = document.querySelector(".bd-article");
  // A hint changes the article's height, so it is added after the observer has finished.
  const mark = () => requestAnimationFrame(() => markWideBoxes(article));
  if (article) new ResizeObserver(mark).observe(article);
});
