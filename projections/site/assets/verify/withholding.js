// Which of a stream's texts are withheld, and why. The rules are in spec/texts.md.

const SCREENED = ["credential", "email", "file_path", "phone"];
const isAnswer = (entry) => entry.event.type === "ask.answered.v1";
const isModeration = (entry) => entry.event.type.startsWith("text.");
export const isOutcome = (entry) => isAnswer(entry) || entry.event.type === "ask.failed.v1";
export const idsOf = (entry) => (entry.texts ?? []).map((text) => text.id);

// The texts that an entry introduces, but for who acted, why, and who served the request.
export function saidIn(entry) {
  const { by, reason, receipt } = entry.event;
  return idsOf(entry).filter((id) => ![by, reason, receipt].includes(id));
}

class Provenance {
  texts = new Map();
  entries = new Map();
  readings = new Map();
  hides = new Map();
  redactions = new Map();
  copies = new Map();

  constructor(entries, format) {
    this.format = format;
    for (const entry of entries) this.#add(entry);
  }

  #add(entry) {
    const { event, position } = entry;
    this.entries.set(position, entry);
    for (const text of entry.texts ?? []) {
      const isKept = text.kind === "parts" || text.id === event.method?.prompts;
      this.texts.set(text.id, { sources: [], quotes: [], ...text, entry, isKept, alsoIn: [] });
    }
    if (isAnswer(entry)) this.readings.set(position, [entry]);
    if (event.type === "reading.corrected.v1" && this.readings.has(event.target)) {
      const readings = this.readings.get(event.target);
      readings.push(entry);
      this.readings.set(position, readings);
      if (event.given) this.texts.get(readings[0].event.answer).alsoIn.push(event.given);
    }
    if (event.type === "text.hidden.v1") this.hides.set(`${event.target}:${event.post}`, entry);
    if (event.type === "text.unhidden.v1") {
      for (const [place, { event: hide }] of this.hides) {
        if (hide.target === event.target && [undefined, hide.post].includes(event.post)) this.hides.delete(place);
      }
    }
    for (const [id, copy] of Object.entries(event.erased ?? {})) {
      this.redactions.set(id, entry);
      if (copy) this.copies.set(id, copy);
    }
  }

  ofType(type) {
    return [...this.entries.values()].filter((entry) => entry.event.type === type);
  }

  content(entry) {
    return idsOf(entry).filter((id) => id !== entry.event.by && !this.texts.get(id).isKept);
  }

  fields(entry) {
    const own = idsOf(entry).filter((id) => !this.texts.get(id).isKept);
    return Object.entries(entry.event).filter(([, value]) => own.includes(value));
  }

  // As pairs of a post's name and one of its texts.
  posts(entry) {
    const edits = entry.version === 1 ? this.ofType("issue.edited.v1") : [];
    const fields = [entry, ...edits].flatMap((each) => this.fields(each));
    const readings = entry.event.type.endsWith(".answer-imported.v1") ? [entry] : this.readings.get(entry.position);
    const read = (readings ?? []).flatMap(({ event }) =>
      Object.entries(this.format.posts(event.reading)).flatMap(([name, ids]) => ids.map((id) => [name, id])),
    );
    const isRaw = ([name]) => isAnswer(entry) && ["answer", "public_answer", "reasoning"].includes(name);
    return [...fields, ...read].filter((each) => each[1] && !isRaw(each));
  }

  withCopies(id) {
    const chain = new Set([id]);
    for (const each of chain) if (this.copies.has(each)) chain.add(this.copies.get(each));
    return [...chain];
  }

  up(ids) {
    const found = new Set(ids);
    for (const id of found) {
      const text = this.texts.get(id);
      for (const each of text ? [...text.sources, ...text.alsoIn] : []) found.add(each);
    }
    return [...found].filter((id) => this.texts.has(id));
  }

  quoting(ids) {
    const texts = [...this.texts.values()];
    const quotations = texts.filter((text) => text.quotes.some((id) => ids.has(id)));
    const first = texts.find((text) => ids.has(text.id) && !text.entry.event.type.startsWith("web."));
    const retellings = texts.filter(({ id, entry, kind, private: isPrivate }) => {
      const mayQuote = isOutcome(entry) && this.format.quotingSteps?.includes(entry.event.question.step);
      if (!mayQuote || !(entry.position > first?.entry.position) || isPrivate || id === entry.event.receipt) return false;
      return kind === "json" || this.fields(entry).some(([, each]) => each === id);
    });
    return [...quotations, ...retellings].map((text) => text.id);
  }

  reach(ids) {
    const down = new Set(ids);
    for (const text of this.texts.values()) if (text.sources.some((id) => down.has(id))) down.add(text.id);
    return [...down, ...this.up([...ids, ...this.quoting(down)])];
  }

  covered(hide) {
    const { target, post } = hide.event;
    if (!target) return [...this.entries.values()].flatMap((entry) => (isModeration(entry) ? [] : this.content(entry)));
    const entry = this.entries.get(target);
    if (!entry) return [];
    const { by, reason, receipt, type } = entry.event;
    const posts = this.posts(entry).flatMap(([name, id]) => (!post || name === post ? [id] : []));
    const isAmendment = isModeration(entry) || type.endsWith(".corrected.v1");
    const whole = isAmendment ? [reason] : [...this.content(entry), ...posts].filter((id) => id !== by && id !== receipt);
    const later = (this.readings.get(target) ?? []).filter((each) => each.position > hide.position);
    const readSince = later.flatMap(idsOf).filter((id) => this.texts.get(id).sources.length);
    return [...this.reach(post ? posts : whole), ...readSince];
  }

  awaitingErasure(traits) {
    const open = this.ofType("text.erasure-begun.v1").filter(({ event }) => !this.redactions.has(event.request));
    return new Map(
      open.flatMap((begun) => {
        const later = [...this.entries.values()].filter(({ position, event }) => {
          const { holds_content, is_operator_act } = traits[event.type];
          return position > begun.position && (holds_content || !is_operator_act);
        });
        return [...begun.event.texts, ...later.flatMap((each) => this.content(each))].map((id) => [id, begun]);
      }),
    );
  }
}

// `withheld` maps a text's id to its `reason`, and to any `decision`, which is an entry.
export function withholdingOf(entries, format, traits) {
  const provenance = new Provenance(entries, format);
  const withheld = new Map();
  const set = (ids, reason, decision) => ids.forEach((id) => withheld.set(id, { reason, decision }));
  const add = (ids, ...why) => set(ids.filter((id) => !withheld.has(id)), ...why);

  for (const { id, screened, private: isPrivate } of provenance.texts.values()) {
    if (isPrivate) set([id], "private");
    else if (screened) add(provenance.up([id, ...provenance.quoting(new Set([id]))]), screened);
  }
  set(format.evidence?.(entries) ?? [], "evidence");
  add(format.unapproved?.(entries) ?? [], "unapproved");
  for (const edit of provenance.ofType("text.superseded.v1")) set(provenance.reach(edit.event.texts), "edited", edit);
  for (const hide of provenance.hides.values()) set(provenance.covered(hide), "hidden", hide);
  const awaited = provenance.awaitingErasure(traits);
  for (const [id, begun] of awaited) add([id], "erasing", begun);
  const isUnderEmbargo = entries.findLast(({ event }) => event.type.startsWith("debate.embargo-"))?.event.type === "debate.embargo-set.v1";
  const held = () => entries.filter(({ event }) => traits[event.type].holds_content).flatMap(saidIn);
  if (isUnderEmbargo) add(held(), "embargoed");
  else if (format.isEmbargoed?.(entries)) add(held().filter((id) => id !== entries[0].event.title), "unpublished");
  const reviewed = provenance.ofType("debate.released.v1").at(-1)?.position ?? 0;
  for (const [id, copy] of provenance.copies) {
    const why = withheld.get(id);
    if (!why || (SCREENED.includes(why.reason) && provenance.texts.get(copy).entry.position < reviewed)) continue;
    (["unpublished", "embargoed", "unapproved"].includes(why.reason) ? add : set)([copy], why.reason, why.decision);
  }
  for (const [id, begun] of awaited) add(provenance.withCopies(id), "erasing", begun);
  for (const [id, redaction] of provenance.redactions) set([id], "redacted", redaction);
  for (const text of provenance.texts.values()) if (text.isKept) withheld.delete(text.id);

  // The operator's copy that stands in for an erased text, if one is left.
  function copyOf(id) {
    const latest = provenance.withCopies(id).at(-1);
    return latest === id || provenance.redactions.has(latest) ? null : latest;
  }
  return { withheld, copyOf, isUnderEmbargo };
}
