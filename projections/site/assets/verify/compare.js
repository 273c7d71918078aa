// Compares the visible text with a claim of what it should be.
//
// A claim is a string, which must be there exactly; a list of claims, one after the other;
// `prose`, `either`, `optional` or `repeated`; or anything false, which claims nothing.
// Matching carries the set of offsets that the claims so far could have reached.

import { inert } from "./phrasing.js";

export const prose = (text) => ({ text });
export const either = (...choices) => ({ choices });
export const optional = (claim) => either(claim, []);
export const repeated = (claim) => ({ again: claim });
// For the parts of a page that the site's own tokens stand for.
export const exactly = (token) => ({ token });

const QUOTED = 70;
const MOST_SKIPPED = 8; // words; further on, two could agree by chance
const collapsed = (text) => inert(text).replace(/\s+/g, " ").trim();
const isInWord = (letter) => /[\p{L}\p{N}]/u.test(letter ?? "");

const RULE = /^[-*_=:|\s]*$/;
const FENCE = /^\s*(?:`{3,}|~{3,})/;
const LINE_MARK = /\s*(>(?=[\s>]|$)|(?:#{1,6}|[-*+]|\d{1,9}[.)])(?=\s|$))/gy;
const INLINE_MARK = /\*+|_+|`+|\||(?<=\s)#+\s*$/g;

// The marks of quotations, headings and lists with which a line begins.
function marksOf(line) {
  const marks = [...line.matchAll(LINE_MARK)];
  return { marks, end: marks.reduce((length, [spaced]) => length + spaced.length, 0) };
}

// Whether each run of `*`, `_` or backticks has a partner. Between two figures, one is a sign.
function pairedRuns(paragraph) {
  const runs = [...paragraph.matchAll(/\*+|_+|`+/g)].map(({ 0: run, index }) => {
    const [before, after] = [paragraph[index - 1] ?? " ", paragraph[index + run.length] ?? " "];
    const isCode = run[0] === "`";
    const isBold = run.startsWith("**") && !/\d\d/.test(before + after);
    const isMark = isBold || !(isInWord(before) && isInWord(after));
    const [opens, closes] = [after, before].map((beside) => isCode || (isMark && /\S/.test(beside)));
    return { index, mark: run[0], opens, closes };
  });
  const [firstOpening, lastClosing] = [{}, {}];
  for (const { index, mark, opens, closes } of runs) {
    if (opens) firstOpening[mark] ??= index;
    if (closes) lastClosing[mark] = index;
  }
  const isPaired = ({ index, mark, opens, closes }) =>
    (opens && lastClosing[mark] > index) || (closes && firstOpening[mark] < index);
  return new Set(runs.filter(isPaired).map((each) => each.index));
}

// The one place that says how a logged text may look on a page: as it is, or as rendered Markdown.
// It gives the text as units, each a list of the ways in which that part may show.
export function visibleForms(text) {
  const units = [];
  const words = (part) => units.push(...part.split(/(\s)\s*/).filter(Boolean).map((each) => [each.trim() || " "]));
  for (const paragraph of inert(text).replace(/\r\n?|[\u2028\u2029]/g, "\n").split(/\n\s*\n/)) {
    const [lines, paired] = [paragraph.split("\n"), pairedRuns(paragraph)];
    const isTable = lines.some((line) => line.includes("|") && line.includes("-") && RULE.test(line.slice(marksOf(line).end)));
    let start = 0;
    for (const line of lines) {
      const { marks, end } = marksOf(line);
      const isHeading = marks.some((found) => found[1][0] === "#");
      const isRule = RULE.test(line.slice(end));
      for (const [spaced, mark] of marks) {
        if (spaced !== mark) units.push([" "]);
        const isBullet = "-*+".includes(mark);
        units.push([mark, /\d/.test(mark) ? `${parseInt(mark)}.` : isBullet ? "•" : "", ...(isBullet && isRule ? [""] : [])]);
      }
      const [fence = ""] = line.slice(end).match(FENCE) ?? [];
      const dropped = isRule ? line.slice(end) : fence;
      for (const each of dropped) units.push(/\s/.test(each) ? [" "] : [each, "", ...(each === "|" ? [" "] : [])]);
      let at = end + dropped.length;
      for (const { 0: mark, index } of line.matchAll(INLINE_MARK)) {
        const isMark = { "|": isTable, "#": isHeading }[mark[0]] ?? paired.has(start + index);
        if (index < at || !isMark) continue;
        words(line.slice(at, index));
        units.push(...[...mark.trim()].map((each) => [each, each === "|" ? " " : ""]));
        at = index + mark.length;
      }
      words(`${line.slice(at)} `);
      start += line.length + 1;
    }
  }
  while (units.at(-1)?.[0] === " ") units.pop();
  return units;
}

// Both texts up to the first of two words on which they agree again, or else no more of the page than was wanted.
function differing(shown, wanted) {
  const [here, there] = [shown, wanted].map((text) => text.split(" ").filter(Boolean).slice(0, QUOTED));
  const upTo = (inHere, inThere) => [here.slice(0, inHere).join(" "), there.slice(0, inThere).join(" ")];
  for (let skipped = 1; skipped <= MOST_SKIPPED; skipped++) {
    for (let i = 0, j = skipped; j >= 0; i++, j--) {
      if (there[j + 1] && here[i] === there[j] && here[i + 1] === there[j + 1]) return upTo(i + 1, j + 1);
    }
  }
  return upTo(there.length || QUOTED, QUOTED);
}

// Null if the text is as claimed. Otherwise the furthest `offset` that fitted, and what was `wanted` there.
export function firstDifference(visible, claim) {
  let furthest = { offset: -1 };
  function missed(offset, wanted) {
    if (offset >= furthest.offset) furthest = { offset, wanted };
    return [];
  }
  const each = (items, step) => (items.length === 1 ? step(items[0]) : [...new Set(items.flatMap(step))]);

  // Two claims may have a space between them, and must where they would run into one word.
  function begin(at, first) {
    if (visible[at] === " ") return [at + 1];
    return isInWord(visible[at - 1]) && isInWord(first[0]) ? missed(at, () => ` ${first}`) : [at];
  }

  function matchWords(offsets, words) {
    if (!words) return offsets;
    return each(each(offsets, (at) => begin(at, words)), (at) => {
      if (visible.startsWith(words, at)) return [at + words.length];
      let same = 0;
      while (visible[at + same] === words[same]) same++;
      same = words.lastIndexOf(" ", same - 1) + 1;
      return missed(at + same, () => words.slice(same));
    });
  }

  function matchUnits(offsets, units) {
    let reached = units.length ? each(offsets, (at) => begin(at, units[0][0])) : offsets;
    for (const [index, forms] of units.entries()) {
      if (reached.length === 1 && forms.length === 1 && visible.startsWith(forms[0], reached[0])) {
        reached = [reached[0] + forms[0].length];
        continue;
      }
      const wanted = () => units.slice(index, index + QUOTED).map(([form]) => form).join("");
      reached = each(reached, (at) =>
        forms.flatMap((form) => {
          if (visible.startsWith(form, at)) return [at + form.length];
          return form === " " && (!at || at === visible.length || visible[at - 1] === " ") ? [at] : missed(at, wanted);
        }),
      );
      if (!reached.length) break;
    }
    return reached;
  }

  function match(offsets, claimed) {
    if (!claimed || !offsets.length) return offsets;
    if (typeof claimed === "string") return matchWords(offsets, collapsed(claimed));
    if (Array.isArray(claimed)) return claimed.reduce(match, offsets);
    if (claimed.token) return matchWords(offsets, claimed.token);
    if (claimed.choices) return each(claimed.choices, (choice) => match(offsets, choice));
    if (!claimed.again) return matchUnits(offsets, (claimed.units ??= visibleForms(claimed.text)));
    const reached = new Set(offsets);
    for (const at of reached) for (const next of match([at], claimed.again)) reached.add(next);
    return [...reached];
  }

  const ends = match([0], claim);
  if (ends.some((at) => !visible.slice(at).trim())) return null;
  for (const at of ends) missed(at, () => "");
  const quoted = (text) => {
    const words = text.replace(/\x01/g, "[").replace(/\x02/g, "]").trim();
    return words ? `“${words.slice(0, QUOTED)}${words.length > QUOTED ? "…" : ""}”` : "nothing more";
  };
  const { offset, wanted } = furthest;
  // A word that differs only in its ending is quoted whole.
  const start = isInWord(visible[offset]) ? visible.slice(Math.max(0, offset - QUOTED), offset).match(/[\p{L}\p{N}]*$/u)[0] : "";
  const [here, there] = differing(start + visible.slice(offset, offset + 2 * QUOTED), start + wanted());
  return { offset, shown: quoted(here), wanted: quoted(there) };
}
