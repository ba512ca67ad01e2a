// Search the SECTIONS that booktools.search indexed. Stemmer and stopwords are Sphinx's.

const GREEK = { χ: " chi ", σ: " sigma ", ε: " epsilon ", α: " alpha ", Δ: " delta " };
const WORD = /[\p{L}\p{N}]+/gu;
const MOST_PER_PAGE = 2;
const EXCERPT = 260;

const stemmer = new Stemmer();
const stems = new Map();

function stem(word) {
  if (!stems.has(word)) stems.set(word, stemmer.stemWord(word));
  return stems.get(word);
}

// The stems of a text between spaces, so that a phrase is found by `includes`.
function phrase(text) {
  const plain = text.normalize("NFKC").replace(/[χσεαΔ]/g, (letter) => GREEK[letter]);
  const words = plain.toLowerCase().match(WORD) ?? [];
  return ` ${words.filter((word) => !stopwords.includes(word)).map(stem).join(" ")} `;
}

// Best is to define the phrase, then to be named for it, then to use it, then its words.
function rank(section, query) {
  const wanted = phrase(query);
  const [title, heading] = [phrase(section.title), phrase(section.heading)];
  const passages = section.passages.map((text) => ({ text, stems: phrase(text) }));
  const words = wanted.trim().split(" ").map((word) => ` ${word}`);
  const whole = heading + passages.map((passage) => passage.stems).join("");
  if (!words.every((word) => whole.includes(word))) return null;

  const terms = section.terms.map(phrase);
  const uses = whole.split(wanted).length - 1;
  let score = 1 + Math.min(uses, 9);
  if (section.isApi) {
    // With an underscore, the query can only mean the function.
    const named = query.includes("_") ? 110 : 90;
    score = `.${section.heading}`.endsWith(`.${query.trim()}`) ? named : score / 4;
  } else if (terms.includes(wanted)) score = 100;
  else if (heading === wanted && title === wanted) score = 80;
  else if (heading === wanted) score += 40;
  else if (terms.some((term) => term.includes(wanted))) score += 30;
  else if (heading.includes(wanted)) score += 20;

  const fit = ({ stems }) =>
    9 * stems.includes(wanted) + words.filter((word) => stems.includes(word)).length;
  return { section, score, text: passages.sort((a, b) => fit(b) - fit(a))[0]?.text ?? "" };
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
