// Search, over the index that site/pages/search.py makes. The index only says where to look: each result
// is matched again in its own text, so files from two publications cannot give a wrong one.
"use strict";
(() => {
  const LONGEST = 24, SHORTEST_PREFIX = 3, RESULTS = 10, PASSAGES = 3, BLOCKS_AHEAD = 6;
  const BEFORE = 80, EXCERPT = 260; // characters
  const STROKED = { ø: "o", ł: "l", đ: "d", ħ: "h", ı: "i" };
  const UNSPACED = /[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]/;
  const [form, status, results, more] = ["search", "search-status", "results", "more-results"].map(
    (id) => document.getElementById(id),
  );
  const root = form.dataset.root;

  // As search_words.py does.
  const folds = new Map();
  function fold(letter) {
    if (!folds.has(letter)) {
      const parts = [...letter.normalize("NFKD").toUpperCase()].flatMap((each) => [...each.toLowerCase()]);
      folds.set(letter, parts.map(plain).join(""));
    }
    return folds.get(letter);
  }

  function plain(letter) {
    if (/[\p{M}\p{Cf}]/u.test(letter)) return "";
    if (!/[\p{L}\p{N}]/u.test(letter)) return " ";
    return UNSPACED.test(letter) ? ` ${letter} ` : (STROKED[letter] ?? letter);
  }

  function wordsIn(text) {
    const words = [];
    let word = null, end = 0;
    for (const letter of text) {
      const start = end;
      end += letter.length;
      for (const each of fold(letter)) {
        if (each === " ") word = null;
        else if (word) word.text += each;
        else words.push((word = { text: each, start }));
      }
      if (word || fold(letter).trim()) words.at(-1).end = end;
    }
    return words;
  }

  // Each term is some words in a row. Unless it was quoted, its last may be only a beginning.
  function termsOf(query) {
    return [...query.matchAll(/["“”«»]([^"“”«»]*)["“”«»]?|[^\s"“”«»]+/g)]
      .map(([typed, quoted]) =>
        wordsIn(quoted ?? typed).map(({ text }, at, all) => ({
          text,
          isPrefix: quoted === undefined && at === all.length - 1 && [...text].length >= SHORTEST_PREFIX,
        })),
      )
      .filter((term) => term.length);
  }

  const fits = (word, wanted) => (wanted.isPrefix ? word.startsWith(wanted.text) : word === wanted.text);

  // Where the terms stand in the text, each with its number, or null if one is missing.
  function spansIn(text, terms) {
    const words = wordsIn(text);
    const found = terms.map((term, number) =>
      words.flatMap(({ start }, at) =>
        term.every((wanted, n) => words[at + n] && fits(words[at + n].text, wanted))
          ? [[start, words[at + term.length - 1].end, number]]
          : [],
      ),
    );
    return found.every((spans) => spans.length) ? found.flat().sort((a, b) => a[0] - b[0]) : null;
  }

  async function fetched(path) {
    // A kept copy could hold what has been withheld since.
    const response = await fetch(`${root}search/${path}`, { cache: "no-cache" });
    if (!response.ok) throw new Error(`${path}: ${response.status}`);
    return response.json();
  }

  async function numbersOf(block, word) {
    const letters = [...word.text], wanted = { ...word, text: letters.slice(0, LONGEST).join("") };
    const shard = letters.slice(0, 3).reduce((sum, each) => sum * 31 + each.codePointAt(0), 0) % block.shards;
    const numbers = new Set();
    for (const [each, steps] of Object.entries(await fetched(`${block.path}${shard}.json`))) {
      let number = 0;
      if (fits(each, wanted)) for (const step of steps) numbers.add((number += step));
    }
    return numbers;
  }

  async function itemsIn(block, terms, asked, signal) {
    let numbers = null;
    // The longest word is likely the rarest, and may spare the other files.
    for (const word of terms.flat().sort((a, b) => b.text.length - a.text.length)) {
      if (signal.aborted) return [];
      const own = await numbersOf(block, word);
      numbers = numbers ? new Set([...numbers].filter((each) => own.has(each))) : own;
      if (!numbers.size) return [];
    }
    let count = 0;
    return (await fetched(`${block.path}items.json`))
      .filter(({ models, format, day }) => {
        const first = count;
        count += models.length;
        return (
          models.some((model, at) => numbers.has(first + at) && (!asked.model || model === asked.model)) &&
          (!asked.format || format === asked.format) &&
          (!asked.from || day >= asked.from) &&
          (!asked.to || day <= asked.to)
        );
      })
      .map(({ id, position }) => ({ position, path: block.path.replace(/[^/]+\/$/, `${id}.json`) }));
  }

  // Newest first, reading no more blocks than the results that are taken need.
  async function* matches(terms, asked, signal) {
    const blocks = (await fetched("blocks.json")).sort((a, b) => b.last - a.last);
    const reading = [], waiting = [];
    for (let at = 0; at < blocks.length && !signal.aborted; at++) {
      for (const block of blocks.slice(reading.length, at + Math.min(at + 1, BLOCKS_AHEAD))) {
        reading.push(itemsIn(block, terms, asked, signal));
        reading.at(-1).catch(() => {}); // it is reported when its turn comes
      }
      waiting.push(...(await reading[at]));
      waiting.sort((a, b) => a.position - b.position);
      while (waiting.at(-1)?.position > (blocks[at + 1]?.last ?? 0) && !signal.aborted) {
        const item = await fetched(waiting.pop().path);
        const passages = item.passages
          .filter(({ model }) => !asked.model || model === asked.model)
          .map((passage) => ({ ...passage, spans: spansIn(passage.text, terms) }))
          .filter(({ spans }) => spans);
        if (passages.length) yield { ...item, passages };
      }
    }
  }

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  // The span after which an excerpt shows the most of the terms, a rare one counting for more.
  function bestOf(spans) {
    const counts = [], inView = [];
    for (const [, , term] of spans) counts[term] = (counts[term] ?? 0) + 1;
    let best, most = 0, next = 0;
    for (const [at, span] of spans.entries()) {
      for (; next <= at || spans[next]?.[1] <= span[0] + EXCERPT - BEFORE; next++) {
        inView[spans[next][2]] = (inView[spans[next][2]] ?? 0) + 1;
      }
      const worth = inView.reduce((sum, count, term) => sum + (count && 1 / counts[term]), 0);
      if (worth > most) [best, most] = [span, worth];
      inView[span[2]]--;
    }
    return best;
  }

  function excerpt({ text, spans }) {
    const [first, firstEnd] = text.length <= EXCERPT ? [0, 0] : bestOf(spans);
    const from = Math.max(first - BEFORE, 0), to = Math.max(from + EXCERPT, firstEnd);
    let at = from && from + text.slice(from, first).search(/\s|$/);
    const end = to >= text.length ? text.length : Math.max(text.lastIndexOf(" ", to), firstEnd);
    const parts = [at ? "…" : ""];
    for (const [start, stop] of spans) {
      if (start < at || stop > end) continue;
      parts.push(text.slice(at, start), element("mark", {}, text.slice(start, stop)));
      at = stop;
    }
    return [...parts, text.slice(at, end), end < text.length ? " …" : ""];
  }

  function passageShown(item, passage) {
    const href = root + item.path + (passage.anchor && `#${passage.anchor}`);
    const by = passage.by ? [" by ", element("bdi", {}, passage.by)] : [];
    const ai = passage.is_ai ? [" ", element("span", { className: "ai" }, "AI")] : [];
    return element(
      "li",
      {},
      element("p", { className: "where" }, element("a", { href }, passage.kind, ...by), ...ai),
      element("p", { dir: "auto", ...languageOf(item) }, ...excerpt(passage)),
    );
  }

  const languageOf = ({ language }) => (language ? { lang: language } : {});

  function shown(item) {
    const format = [...form.elements.format.options].find(({ value }) => value === item.format);
    const day = new Date(item.day).toLocaleDateString("en-GB", { dateStyle: "long", timeZone: "UTC" });
    const [first] = item.passages, isTitle = !first.anchor && first.text === item.title;
    const posts = item.passages.slice(isTitle ? 1 : 0).map((each) => passageShown(item, each));
    const rest = posts.splice(PASSAGES);
    const title = isTitle && item.title.length <= EXCERPT ? excerpt(first) : [item.title];
    const summary = element("summary", {}, `${rest.length} more here`);
    return element(
      "article",
      { className: "result" },
      element(
        "p",
        { className: "kicker" },
        element("span", { className: "format" }, format?.text ?? item.format),
        element("time", { dateTime: item.day }, day),
      ),
      element("h2", { dir: "auto", ...languageOf(item) }, element("a", { href: root + item.path }, ...title)),
      posts.length ? element("ul", {}, ...posts) : "",
      rest.length ? element("details", {}, summary, element("ul", {}, ...rest)) : "",
    );
  }

  let running = new AbortController();

  function search() {
    running.abort();
    const { signal } = (running = new AbortController());
    const asked = Object.fromEntries(new FormData(form)), terms = termsOf(asked.q);
    results.replaceChildren();
    more.hidden = true;
    if (location.protocol === "file:") {
      status.textContent = "Search needs a web server: a browser lets no page read files from disk.";
    } else if (!terms.length) {
      status.textContent = asked.q.trim() ? "Search finds only letters and figures." : "";
    } else {
      showSome(matches(terms, asked, signal), signal, false);
    }
  }

  async function showSome(found, signal, takesFocus) {
    status.textContent = "Searching…";
    more.onclick = null;
    let isDone = false;
    try {
      for (let count = 0; count < RESULTS && !isDone; count++) {
        const { value, done } = await found.next();
        if (signal.aborted) return;
        isDone = done;
        if (value) results.append(shown(value));
        if (takesFocus && !count) results.lastElementChild.querySelector("a").focus();
      }
    } catch {
      if (signal.aborted) return;
      status.textContent = "Part of the index could not be loaded, so results may be missing. Search again.";
      more.hidden = true;
      return;
    }
    const count = results.childElementCount;
    if (!isDone) status.textContent = `The newest ${count} results.`;
    else if (count) status.textContent = count === 1 ? "1 result." : `${count} results, newest first.`;
    else status.textContent = "Nothing was found. Try fewer words, or wider filters.";
    more.hidden = isDone;
    more.onclick = () => showSome(found, signal, true);
  }

  function fromAddress() {
    const given = new URLSearchParams(location.search);
    for (const field of form.querySelectorAll("[name]")) {
      const value = given.get(field.name) ?? "";
      field.value = value;
      // A filter that this site does not offer must not quietly widen the search.
      if (field.options && field.value !== value) field.add(new Option(value, value, false, true));
    }
    search();
  }

  function submit(event) {
    event.preventDefault();
    const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
    const address = new URL(`${query}` && `?${query}`, location.href.split(/[?#]/)[0]);
    if (address.href !== location.href) history[event.type === "submit" ? "pushState" : "replaceState"](null, "", address);
    search();
  }

  form.addEventListener("submit", submit);
  form.querySelector(".narrow").addEventListener("change", submit);
  addEventListener("popstate", fromAddress);
  fromAddress();
  if (!form.elements.q.value) form.elements.q.focus();
})();
