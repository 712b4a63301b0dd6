// Sphinx finds a glossary term or a heading only by its exact letters. This finds them by their
// words' stems, in British or American spelling, and ranks them by the share that the query covers.
const stemmer = new Stemmer();
const stems = (text) =>
  splitQuery(text.toLowerCase().replace(/([iy])s(?=e|ing|ation)/g, "$1z"))
    .filter((word) => !stopwords.has(word))
    .map((word) => stemmer.stemWord(word));

function passages(query) {
  const { alltitles, indexentries, docnames, titles, filenames } = Search._index;
  const wanted = stems(query);
  return [indexentries, alltitles].flatMap(Object.entries).flatMap(([name, places]) => {
    const words = stems(name);
    if (!wanted.length || !wanted.every((word) => words.includes(word))) return [];
    return places.flatMap(([page, anchor]) => {
      if (anchor?.startsWith("nnts.")) return []; // Sphinx finds these as objects
      const score = (anchor?.startsWith("term-") ? 200 : 110) + (50 * wanted.length) / words.length;
      const title = anchor ? `${titles[page]} > ${name}` : name;
      return [[docnames[page], title, anchor ? `#${anchor}` : "", null, score, filenames[page], "title"]];
    });
  });
}

const sphinxSearch = Search._performSearch;
Search._performSearch = (query, ...terms) => {
  const found = passages(query);
  const isNew = ([page, , anchor]) => !found.some((other) => other[0] === page && other[2] === anchor);
  return [...sphinxSearch(query, ...terms).filter(isNew), ...found.sort(_orderResultsByScoreThenName)];
};
// Sphinx fetches each result for its summary, which a page opened from a file may not do.
DOCUMENTATION_OPTIONS.SHOW_SEARCH_SUMMARY = location.protocol !== "file:";
