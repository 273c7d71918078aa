// The sentences in which a page tells of an operator's acts, and of what a correction moved.

import { Unknown } from "./log.js";
import { WITHHELD, counted, distinct, dollars, listed, sentence, time } from "./phrasing.js";

const nameOf = (page, key) => page.profile(key)?.name ?? key;
const namedVerdict = (models) => (models.length > 1 ? `a tie between ${listed(models)}` : listed(models) || "none");

// A format's result has `counts`, each as a model, a name and a number; a `verdict`; and its `name`.
export function verdictChange(page, before, after) {
  const [was, now] = [before, after].map((debate) => debate.format.result(debate));
  const [from, to] = [was, now].map((each) => namedVerdict((each.verdict ?? []).map((key) => nameOf(page, key))));
  return { was, now, from, to, name: now.name, isChanged: `${was.verdict}` !== `${now.verdict}` };
}

function effect(page, before, after) {
  const { was, now, from, to, name, isChanged } = verdictChange(page, before, after);
  const moved = now.counts.flatMap(([model, what, count], at) => {
    const old = was.counts[at][2];
    return count === old ? [] : `The ${page.word(what)} count of ${nameOf(page, model)} ${count > old ? "rose" : "fell"} from ${old} to ${count}.`;
  });
  const verdict = isChanged ? `The ${name} changed from ${from} to ${to}.` : `The ${name} did not change: ${to}.`;
  return [moved.length ? moved : "No count moved.", name && verdict];
}

export function pauseExplanation(page, { reason, blocked = new Map(), shortfall }) {
  const why = page.explain("PauseReason", reason);
  if (!shortfall) return [...blocked].map(([model, cause]) => `${nameOf(page, model)}: ${page.explain("Cause", cause)}`).join("; ") || why;
  const { limit, spent, needed, rest } = shortfall;
  const told = `${why} of ${dollars(limit)} would be passed. ${dollars(spent)} is spent`;
  if (!rest) return `${told} or reserved, and the next ask needs about ${dollars(needed)}`;
  return (
    `${told}, and the next attempt may cost ${dollars(needed)}, so it needs ${dollars(spent + needed - limit)} more. ` +
    `The rest of the debate may cost ${dollars(rest)} at the most`
  );
}

function seatOf(page, seat) {
  const model = page.profileOf(seat);
  return model ? `${model.name} (${model.model} through ${model.route}${model.host ? `, pinned to ${model.host}` : ""})` : WITHHELD;
}

// Those of the model's sentences that a correction quotes for its choices.
function sentencesIn(given) {
  const found = [];
  try {
    JSON.parse(given, (key, value) => (key === "sentence" && found.push(String(value)), value));
  } catch {
    return [];
  }
  return distinct(found);
}

function correction(page, { position, event }) {
  const { question, reading, target, reader } = event;
  if (reading.type === "voided.v1") return `voided the ${page.word(question.step)} of ${nameOf(page, question.model)} at position ${target}`;
  const read =
    reading.type === "unreadable.v1"
      ? `gave an unreadable answer: ${page.explain("Flaw", reading.flaw)}`
      : page.isHeld
      ? "gave an answer that is under embargo"
      : page.debate.format.tellReading(page, page.debate.upTo(position), { turn: 1, ...question }, reading);
  if (reader) return [`adopted edition ${reader}'s reading of position ${target}: ${nameOf(page, question.model)}`, read];
  const quoted = sentencesIn(page.text(event.given) ?? "{}").map((each) => `“${each}”`).join(" ");
  return [`corrected the reading at position ${target}: ${nameOf(page, question.model)}`, read, quoted && `, by its words ${quoted}`];
}

function summary(page, entry) {
  const { event } = entry;
  const [by, reason] = [page.told(event.by), page.told(event.reason)];
  const amended = (act) => [by, act, `. Reason: ${sentence(reason)}`];
  const place = event.target ? `position ${event.target}${event.post ? `:${event.post}` : ""}` : "the whole debate";
  const sentences = {
    "note.added.v1": () => `${by} noted: ${page.told(event.text)}`,
    "entry.corrected.v1": () => amended(`corrected position ${event.target}`),
    "reading.corrected.v1": () => amended(correction(page, entry)),
    "text.hidden.v1": () => amended(`hid ${place}${event.along_with && !event.target ? `, along with ${event.along_with}` : ""}`),
    "text.unhidden.v1": () => amended(`lifted the hide on ${place}`),
    "text.redacted.v1": () => {
      const copies = Object.values(event.erased).filter(Boolean).length;
      const copied = copies ? `, and recorded ${counted(copies, "copy", "copies")} with a phrase blacked out` : "";
      return amended(`erased ${counted(Object.keys(event.erased).length, "text")}${copied}`);
    },
    "text.erasure-begun.v1": () => amended(`withheld ${counted(event.texts.length, "text")}, to be erased when no attempt is open`),
    "text.superseded.v1": () => amended(`replaced ${counted(event.texts.length, "text")} of its issue`),
    "debate.paused.v1": () => `Paused: ${pauseExplanation(page, event)}.`,
    "debate.resumed.v1": () => `${by} resumed the debate.`,
    "debate.budget-set.v1": () => `${by} gave it a new budget of ${dollars(event.budget.limit)}.`,
    "debate.route-changed.v1": () => `${by} changed the route of ${nameOf(page, event.model)}: ${seatOf(page, event.seat)}.${event.reason ? ` Reason: ${sentence(reason)}` : ""}`,
    "debate.helper-joined.v1": () => `${by} seated ${nameOf(page, event.model)} as the ${event.role}: ${seatOf(page, event.seat)}.`,
    "debate.model-excused.v1": () => `${by} went on without ${nameOf(page, event.model)}: the site could not ask it.`,
    "debate.stopped.v1": () => `${by} stopped the debate${event.reason ? `: ${reason}` : "."}`,
    "debate.failed.v1": () => `The debate failed: ${nameOf(page, event.question.model)} gave no ${page.word(event.question.step)}.`,
    "debate.held.v1": () => "It is held for review: the privacy screen matched a text.",
    "debate.embargo-set.v1": () => `It was put under embargo until ${event.until ? time(event.until) : "it is released"}.`,
    "debate.embargo-expired.v1": () => "The embargo ended, as its time had come.",
    "debate.embargo-released.v1": () => amended("ended the embargo"),
    "debate.released.v1": () => amended("released it"),
  };
  const told = sentences[event.type]?.() ?? page.debate.format.tell?.(page, event);
  if (!told) throw new Unknown(`This script cannot tell of the event ${event.type}.`);
  return told;
}

export const isCorrection = (entry) => entry.event.type.endsWith(".corrected.v1");

export function decided(page, entry) {
  const { debate, site } = page;
  const { position, event } = entry;
  const later = debate.entries.filter((each) => isCorrection(each) && each.event.target === position);
  return [
    `Position ${position} · ${time(entry.at)}`,
    summary(page, entry),
    event.type === "reading.corrected.v1" && !page.isHeld && effect(page, debate.upTo(position - 1), debate.upTo(position)),
    isCorrection(entry) && [`Corrects position ${event.target}.`, site.isLive && "See the debate before and after.", "Compare the event before and after"],
    later.map((each) => `Corrected at position ${each.position}.`),
  ];
}
