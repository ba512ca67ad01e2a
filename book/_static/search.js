// Search the SECTIONS that booktools.search indexed. Stemmer and stopwords are Sphinx's.

const GREEK = { χ: " chi ", σ: " sigma ", ε: " epsilon ", α: " alpha ", Δ: " delta " };
const SHORT = { fig: "figure", eq: "equation", thm: "theorem", def: "definition" };
const WORD = /[\p{L}\p{N}]+/gu;
const MOST_PER_PAGE = 2;
const EXCERPT = 260;

const stemmer = new Stemmer();
const stems = new Map();

// British spellings and short forms get the stem of the book's own word.
function stem(word) {
  if (!stems.has(word)) {
    const american = word
      .replace(/(?<=...)our/, "or")
      .replace(/(?<=...[iy])s(?=e|ing|ation)/, "z")
      .replace(/(?<=label|model)l/, "")
      .replace(/^centre/, "center");
    stems.set(word, stemmer.stemWord(Object.hasOwn(SHORT, word) ? SHORT[word] : american));
  }
  return stems.get(word);
}

// The stems of a text between spaces, so that a phrase is found by `includes`.
function phrase(text) {
  const plain = text.normalize("NFKC").replace(/[χσεαΔ]/g, (letter) => GREEK[letter]);
  const words = plain.toLowerCase().match(WORD) ?? [];
  return ` ${words.filter((word) => !stopwords.includes(word)).map(stem).join(" ")} `;
}

// A name without its sense in parentheses. "k-NN" is "kNN", but 1.11 is not 11.1.
const nameOf = (text) => phrase(text.replace(/ \(\D+\)$/, "")).replace(/(?<!\d) | (?!\d)/g, "");

// A glossary's entry, or something numbered, goes by its names.
function rankByName(section, query) {
  const wanted = phrase(query);
  const found = (score) => ({ section, score, text: section.passages[0] ?? "" });
  if (section.terms.map(nameOf).includes(nameOf(query))) return found(120);
  if (section.kind === "numbered") return null;
  const names = section.terms.map(phrase);
  if (wanted.trim().includes(" ") && names.some((name) => name.startsWith(wanted))) return found(105);
  if (names.some((name) => name.includes(wanted))) return found(60);
  return phrase(section.passages[0]).includes(wanted) ? found(5) : null;
}

// Best is to define the phrase, then to be named for it, then to use it, then its words.
function rank(section, query) {
  if (["glossary", "numbered"].includes(section.kind)) return rankByName(section, query);
  const wanted = phrase(query);
  const [title, heading] = [phrase(section.title), phrase(section.heading)];
  const passages = section.passages.map((text) => ({ text, stems: phrase(text) }));
  const words = wanted.trim().split(" ").map((word) => ` ${word}`);
  const whole = heading + passages.map((passage) => passage.stems).join("");
  if (!words.every((word) => whole.includes(word))) return null;

  const terms = section.terms.map(phrase);
  const uses = whole.split(wanted).length - 1;
  let score = 1 + Math.min(uses, 9);
  if (section.kind === "api") {
    // With an underscore, the query can only mean the function.
    const named = query.includes("_") ? 130 : 90;
    score = `.${section.heading}`.endsWith(`.${query.trim()}`) ? named : score / 4;
  } else if (section.kind === "page" && title.startsWith(wanted)) score = 102;
  else if (terms.includes(wanted)) score = 100;
  else if (heading === wanted) score += 40;
  else if (terms.some((term) => term.includes(wanted))) score += 30;
  else if (heading.includes(wanted)) score += 20;

  const fit = ({ stems }) =>
    9 * stems.includes(wanted) + words.filter((word) => stems.includes(word)).length;
  const best = passages.sort((a, b) => fit(b) - fit(a))[0];
  return { section, score, text: best?.text ?? textAfter(section) };
}

// For a heading that has no text of its own
function textAfter(section) {
  const rest = SECTIONS.slice(SECTIONS.indexOf(section));
  return rest.find(({ url, passages }) => url === section.url && passages.length)?.passages[0] ?? "";
}

function add(parent, tag, text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text }));
}

function showExcerpt(parent, text, query) {
  const wanted = phrase(query).trim().split(" ");
  const isMatch = (word) => wanted.includes(phrase(word).trim());
  const first = [...text.matchAll(WORD)].find(([word]) => isMatch(word))?.index ?? 0;
  const start = first < EXCERPT / 2 ? 0 : text.indexOf(" ", first - EXCERPT / 3) + 1;
  const end = text.indexOf(" ", start + EXCERPT);
  const excerpt = (start ? "… " : "") + (end < 0 ? text.slice(start) : `${text.slice(start, end)} …`);
  for (const piece of excerpt.split(/([\p{L}\p{N}]+)/u)) {
    if (isMatch(piece)) add(parent, "mark", piece);
    else parent.append(piece);
  }
}

function search(query, output) {
  const found = phrase(query).trim() ? SECTIONS.map((section) => rank(section, query)) : [];
  // Several pages may define a term, and the glossary knows which of them teaches it.
  const lesson = found.find((result) => result?.score === 120)?.section.lesson;
  for (const result of lesson ? found : []) {
    if (result?.score === 100 && result.section.url.endsWith(`/${lesson}`)) result.score = 110;
  }
  const perPage = {};
  // The sort is stable, so of two equal sections the earlier in the book comes first.
  const results = found
    .filter(Boolean)
    .sort((a, b) => b.score - a.score)
    .filter(({ section: { url } }) => (perPage[url] = (perPage[url] ?? 0) + 1) <= MOST_PER_PAGE);
  add(output, "p", results.length ? `Sections about “${query}”:` : `Nothing matches “${query}”.`);
  const list = Object.assign(add(output, "ul"), { className: "search" });
  for (const { section, text } of results) {
    const item = add(list, "li");
    const name = [...new Set([section.title, section.heading])].join(" › ");
    add(item, "a", name).href = `${section.url}#${section.anchor}`;
    showExcerpt(Object.assign(add(item, "p"), { className: "context" }), text, query);
  }
}

const query = new URLSearchParams(location.search).get("q");
for (const field of document.querySelectorAll("input[name=q]")) field.value = query ?? "";
if (query) search(query, document.getElementById("search-results"));
