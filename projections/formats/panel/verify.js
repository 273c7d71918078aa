// What the Verify button expects of an episode. It follows templates/debate.html and desk.html.

import { prose } from "../compare.js";
import { question } from "../debate.js";
import { NOT_ASKED, stands, whyUnanswered } from "../page.js";
import { WITHHELD, capitalised, counted, listed, sentence } from "../phrasing.js";
import { isOutcome, saidIn } from "../withholding.js";

const SERIES = { panel: "Episode", daily: "Daily episode", wire: "Wire response", submitted: "Submitted recording" };
const VERBS = { opening: "opened", answer: "said", follow_up: "asked", close: "closed" };
const SUBMITTED =
  "This is a submitted recording. It was made elsewhere, its prompts differ from ours, and we cannot confirm that it was recorded only once.";
const IMPORTED =
  "This episode was imported from the show's back catalogue. The log holds its words, but not the prompts or attempts that made them.";

// What the events add up to

const castOf = (debate) => debate.last("panel.cast-chosen.v1");
const speakersOf = (debate) => (debate.started.recording ?? castOf(debate))?.speakers ?? new Map();
const withRole = (debate, role) => [...speakersOf(debate)].filter(([, each]) => each.role === role).map(([key]) => key);
const numberOf = (debate) => debate.last("debate.published.v1")?.number;
const said = (debate, asked) => debate.reading(asked, "panel-turn.v1")?.text;
const troubleOf = (debate) => debate.status === "failed" && debate.last("debate.called-off.v1")?.cause;

function deskKind({ started }) {
  if (!started.assignment) return null;
  return started.assignment.post ? "response" : started.series === "wire" ? "reading" : "daily";
}

function billingOf(debate) {
  const { started } = debate;
  const settled = castOf(debate) ?? debate.last("desk.story-weighed.v1");
  if (settled) return settled.billing;
  const hasQuestion = !started.is_subject || debate.reading(question("question", started.editor), "panel-question.v1");
  return hasQuestion && started.shape && { by_editor: started.is_subject, shape: started.shape, story: started.story ?? {} };
}

function runningOrder(debate) {
  if (!castOf(debate)) return [];
  const { host, panel, billing } = castOf(debate);
  const turns = [];
  for (let round = 1; round <= billing.shape.rounds; round++) {
    turns.push([round === 1 ? "opening" : "follow_up", host, round]);
    turns.push(...panel.map((_, at) => ["answer", panel[(round - 1 + at) % panel.length], round]));
  }
  turns.push(["close", host, billing.shape.rounds]);
  return turns.map(([step, model, round], at) => ({ asked: question(step, model, at + 1), round }));
}

function turnsOf(debate) {
  const imported = debate.all("panel.turn-imported.v1").map(({ position, event }) => ({ position, model: event.speaker, text: event.speech }));
  const slots = runningOrder(debate);
  const open = slots.findIndex(({ asked }) => !debate.isSettled(asked));
  const taken = slots.slice(0, open < 0 ? undefined : open).map(({ asked, round }) => {
    return { ...asked, asked, round, position: debate.state(asked).position, text: said(debate, asked) };
  });
  return [...imported, ...taken];
}

// The page

function failureOf(page, asked) {
  return whyUnanswered(page, page.debate.state(asked)) ?? (page.debate.isSettled(asked) && !page.debate.reading(asked) && NOT_ASKED);
}

// A speech is shown without a leading label of its speaker's own name, or of a first word that no other shares.
function withoutLabel(speech, name, everyone) {
  if (!name) return speech;
  const family = (each) => each.split(" ")[0].toLowerCase();
  const isAlone = everyone.filter((each) => family(each) === family(name)).length === 1;
  for (const own of isAlone ? [name, name.split(" ")[0]] : [name]) {
    const escaped = own.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
    const named = `(?:\\[${escaped}\\]|${escaped})(?: ?\\([^()\\n]{1,60}\\))?`;
    const found = speech.match(new RegExp(`^\\s*(\\*{0,3}|_{1,3})${named}(?: ?:\\1|\\1 ?:)(?![*_]+\\s)\\s*(?=\\S)`, "iu"));
    if (found) return speech.slice(found[0].length);
  }
  return speech;
}

function speech(page, model, words) {
  const names = new Map([...speakersOf(page.debate)].map(([key, each]) => [key, page.text(each.name)]));
  return prose(withoutLabel(words, names.get(model), [...names.values()].filter(Boolean)));
}

const byline = (page, key) => page.byline(key, speakersOf(page.debate).get(key).role === "host" && "host");

function transcript(page) {
  const { debate } = page;
  let lastRound;
  return turnsOf(debate).map(({ step, round, model, asked, text, position }) => {
    const isNewRound = step !== "close" && round !== lastRound && billingOf(debate).shape.rounds > 1;
    lastRound = round;
    return [
      step === "close" ? "The close" : isNewRound && `Round ${round}`,
      byline(page, model),
      text ? page.words(text, (words) => speech(page, model, words)) : `A technical failure: nothing was heard, as ${failureOf(page, asked)}.`,
      page.footer(position, debate.started.recording && "Its event in the log"),
    ];
  });
}

function standing(page) {
  const { debate } = page;
  const trouble = troubleOf(debate) && page.explain("CallOffCause", troubleOf(debate));
  if (deskKind(debate) === "reading") {
    const chosen = debate.last("wire.posts-chosen.v1")?.chosen.length;
    if (trouble) return `Nothing was published: ${trouble}.`;
    if (debate.status !== "finished") return `It is ${page.status}.`;
    return chosen ? `${counted(chosen, "post")} qualified for a response.` : "No post qualified, so nothing was published.";
  }
  if (debate.status === "held") return "It is held for review, as the privacy screen matched a text.";
  if (trouble) return `It failed and was not published: ${trouble}.`;
  return `It is ${page.status}. An episode is public only once it has passed its checks.`;
}

function provenance({ started: { recording, series } }) {
  if (!recording) return series === "wire" && "We are not affiliated with the source, and it has no part in these responses.";
  return [recording.number ? IMPORTED : SUBMITTED, recording.day && `Its date is given as ${recording.day}.`];
}

function disclosure(page) {
  const { editor } = page.debate.started;
  const { lab = "the editor's maker", name = editor } = page.profile(editor) ?? {};
  return castOf(page.debate)?.involves_editors_maker && `Disclosure: this story involves ${lab}, which makes ${name}, the show's AI editor.`;
}

function note(page) {
  const { debate } = page;
  const { editor } = debate.started;
  const asked = question("note", editor);
  const read = debate.reading(asked, "panel-note.v1");
  const slots = runningOrder(debate);
  const wasDue = debate.state(asked).asked || (slots.length && slots.every((slot) => debate.isSettled(slot.asked)));
  const failure = editor && wasDue && failureOf(page, asked);
  if (!read && !failure) return null;
  const spoken = slots.map((slot) => said(debate, slot.asked));
  const items = (read?.items ?? []).filter((item) => item.turns.every((id) => spoken.includes(id)));
  const dropped = [
    ...(read?.dropped ?? []).map(([number, why]) => [number, page.explain("Dropped", why)]),
    ...(read?.items ?? []).filter((item) => !items.includes(item)).map((item) => [item.number, "a turn that it quotes has since been corrected"]),
  ];
  const quotation = ({ speaker, text }) => [page.words(text, (words) => ["“", prose(words), "”"]), page.name(speaker)];
  return [
    "Editor's note",
    page.byline(editor, "editor"),
    `Written after the recording by the AI editor, ${page.name(editor)}. Code checked each quotation against the transcript.`,
    disclosure(page),
    (failure || !items.length) && `The note failed: ${failure || "no item passed the check of its quotations"}.`,
    items.map((item) => [page.words(item.point), item.quotations.map(quotation)]),
    dropped.sort(([a], [b]) => a - b).map(([number, why]) => `Item ${number} was dropped: ${why}.`),
    page.footer(debate.state(asked).position),
  ];
}

function making(page, billing) {
  const { debate } = page;
  const { started } = debate;
  const names = (keys) => listed(keys.map((key) => page.name(key)));
  const [[host], panel, cast] = [withRole(debate, "host"), withRole(debate, "panelist"), castOf(debate)];
  const byRule = cast ? [cast.host, ...cast.panel].filter((key) => key !== started.host && !started.seats.has(key)) : [];
  const byPerson = [...speakersOf(debate).keys()].filter((key) => !byRule.includes(key));
  const skipped = (started.candidates ?? []).filter((key) => {
    const { reading, gaveUp } = debate.state(question("check", key));
    return debate.isSettled(question("check", key)) && !reading && !["out_of_room", "refusal"].includes(gaveUp);
  });
  const tools = [host, ...panel, started.editor].filter((key) => page.profile(key)?.route.endsWith("-cli"));
  const cap = billing?.shape?.sentences ? `a cap of ${counted(billing.shape.sentences, "sentence")}` : "no cap";
  return [
    panel.length && [`Panel: ${names(panel)}.`, host && `Host: ${page.name(host)}.`],
    billing && [
      `${counted(billing.shape.rounds, "round")}, with ${cap} on answers. Nothing was cut.`,
      `Method: ${started.method.name}, version ${started.method.version}.`,
      byRule.length && `Fixed rules chose ${names(byRule)}.`,
      byPerson.length && `A person chose ${names(byPerson)}.`,
      (cast?.bent ?? []).map((rule) => `A rule of casting was relaxed: ${page.explain("RelaxedRule", rule)}.`),
      skipped.length && `Skipped after a failed check: ${names(skipped)}.`,
      tools.length &&
        `${listed([...new Set(tools.map((key) => page.name(key)))])} spoke through a command-line tool. Such tools add instructions that we cannot see.`,
    ],
    started.editor && `Editor: ${page.name(started.editor)}.`,
    provenance(debate) || "AI models wrote every turn, and their words are given verbatim.",
    "How this format works",
    "Episodes that have been voiced are in the podcast feed.",
  ];
}

// The news desk

const byLink = (debate, type) => new Map(debate.all(type).map(({ event }) => [event.link, event]));

function postsOf(debate) {
  const feeds = byLink(debate, "web.feed-read.v1");
  return (debate.started.assignment.feeds ?? []).flatMap((link) => feeds.get(link)?.items ?? []);
}

function lead(page, story) {
  const { debate } = page;
  const { opener } = story;
  return [
    deskKind(debate) === "response" && (page.text(debate.started.story?.sources?.[0]) || numberOf(debate)) &&
      `In response to “${page.text(debate.started.title) ?? WITHHELD}”.`,
    opener && numberOf(debate) && [
      ["“", page.words(opener.text), "”"],
      opener.link
        ? [page.words(opener.speaker), ". Code opened the report in a browser, and confirmed these exact words."]
        : "An excerpt from the post. Code confirmed it word for word.",
      "Read it at the source.",
    ],
  ];
}

// Each is whether it passed, the text that it is about, and what was found.
function* deskChecks(page) {
  const { debate } = page;
  const link = (verdict) => page.explain("LinkVerdict", verdict);
  const robots = debate.last("web.robots-read.v1");
  if (robots) {
    const gap = robots.allows && robots.gap_s ? `, once in ${counted(robots.gap_s, "second")}` : "";
    const found = robots.verdict === "opened" ? `${robots.allows ? "allows" : "forbids"} reading it${gap}` : `could not be read, as ${link(robots.verdict)}`;
    yield [robots.allows, null, `the source's robots.txt ${found}`];
  }
  for (const { host, verdict, items = [], left_out: leftOut } of byLink(debate, "web.feed-read.v1").values()) {
    const fresh = items.filter((item) => item.body);
    const found =
      `the feed has ${counted(items.length, "item")}: ${fresh.length} recent, and ${fresh.filter((item) => item.mentions_ai).length} ` +
      `of those with a mention of AI${leftOut ? `. ${leftOut} more had no usable link or were past the limit` : ""}`;
    yield [verdict === "opened", host, verdict === "opened" ? found : `the feed was skipped, as ${link(verdict)}`];
  }
  const [sifted, chosen] = ["wire.posts-sifted.v1", "wire.posts-chosen.v1"].map((type) => debate.last(type));
  const skips = new Map([...(sifted?.skipped ?? []), ...(chosen?.skipped ?? [])]);
  for (const [at, post] of postsOf(debate).entries()) {
    if (skips.has(at + 1)) yield [false, post.link, `skipped, as ${page.explain("Skip", skips.get(at + 1))}`];
    else if (chosen) yield [true, post.link, "chosen for a response"];
  }
  const { links = [], opener } = debate.last("desk.story-weighed.v1") ?? {};
  for (const [cited, status] of links) {
    const { verdict, address } = byLink(debate, "web.article-read.v1").get(cited);
    yield [["counts", "same_site"].includes(status), address, verdict === "opened" ? page.explain("LinkStatus", status) : link(verdict)];
  }
  if (opener) {
    const [what, fate] = [deskKind(debate) === "response" ? "excerpt" : "quote", opener === "confirmed" ? opener : "dropped"];
    yield [opener === "confirmed", null, `the opening ${what} was ${fate}: ${page.explain("QuoteVerdict", opener)}`];
  }
}

function checks(page) {
  return [
    "The desk's checks",
    deskKind(page.debate) === "reading" && standing(page),
    page.debate.started.assignment.searches && "The editor searched the web.",
    "What was fetched is evidence for these checks. We link to it, and do not republish it.",
    [...deskChecks(page)].map(([hasPassed, subject, found]) => [
      hasPassed ? "Passed" : "Did not pass",
      page.text(subject) && `· ${page.text(subject)}`,
      sentence(capitalised(found)),
    ]),
  ];
}

function player({ audio: { seconds, program } }) {
  const length = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  return [stands("audio"), `${length}, in synthetic voices by ${program}. Download it, or follow the podcast feed.`];
}

export default {
  steps: ["pitch", "triage", "question", "opening", "answer", "follow_up", "close", "note"],
  quotingSteps: ["note"],
  isEmbargoed: (entries) => !entries.some(({ event }) => event.type === "debate.published.v1"),
  policy: (debate, { step }) => (step === "check" ? { attempts: 1, isDispensable: true } : {}),

  posts({ type, text, question: asked, items = [], story }) {
    if (type === "panel-turn.v1") return { speech: [text] };
    if (type === "panel-note.v1") return Object.fromEntries(items.map((item) => [item.number, [item.point, ...item.quotations.map((each) => each.text)]]));
    return { question: [asked], briefing: [story?.briefing], sources: story?.sources ?? [], opener: [story?.opener?.text, story?.opener?.speaker] };
  },

  // Fetched text, and what the editor wrote with it in view, but for what code has cleared.
  evidence(entries) {
    const cleared = entries.flatMap(({ event }) => (event.type === "debate.published.v1" && event.cleared) || []);
    return entries.flatMap((entry) => {
      const { event, texts = [] } = entry;
      if (event.type === "web.feed-read.v1") return (event.items ?? []).flatMap((item) => [item.headline, item.body]).filter(Boolean);
      if (event.type === "web.article-read.v1") return event.text && event.address ? [event.text] : [];
      if (!(isOutcome(entry) || event.reading) || !["pitch", "triage"].includes(event.question.step)) return [];
      const fields = texts.filter((text) => text.sources?.includes(event.answer));
      const isWhole = !event.notes?.asides && fields.length && fields.every((text) => cleared.includes(text.id));
      const isPublic = (id) => cleared.includes(id) || (isWhole && id === event.answer);
      return saidIn(entry).filter((id) => !isPublic(id) && !texts.find((text) => text.id === id).private);
    });
  },

  speaker(page, key) {
    const found = speakersOf(page.debate).get(key);
    return found && { name: page.text(found.name), maker: page.text(found.maker) };
  },

  result(debate) {
    const spoken = runningOrder(debate).filter(({ asked }) => said(debate, asked));
    return { counts: [...speakersOf(debate).keys()].map((key) => [key, "turn", spoken.filter(({ asked }) => asked.model === key).length]) };
  },

  // A turn's words may be in rendered form, so a sentence about it is in parts.
  tellReading(page, debate, asked, read) {
    switch (read.type) {
      case "panel-turn.v1":
        return [`${VERBS[asked.step]}: “`, speech(page, asked.model, page.told(read.text)), "”"];
      case "panel-question.v1":
        return `wrote the question: “${page.told(read.question)}”`;
      case "panel-note.v1":
        return (
          `wrote a note, with ${counted(read.items.length, "item")} kept` +
          (read.dropped ?? []).map(([number, why]) => `. Item ${number} was dropped: ${page.explain("Dropped", why)}`).join("")
        );
      case "desk-pitch.v1":
        return `proposed a story${read.story.sources ? `, citing ${counted(read.story.sources.length, "link")}` : ""}`;
      case "desk-no-story.v1":
        return "found no story that qualified";
      case "wire-triage.v1":
        return `judged ${page.told(postsOf(debate)[asked.turn - 1].link)}: ${read.skip ? page.explain("Skip", read.skip) : "it deserves a response"}`;
      default:
        return "passed its check";
    }
  },

  tell(page, event) {
    if (event.type === "panel.voiced.v1") return `${page.told(event.by)} had it voiced by ${event.program}.`;
    if (event.type === "panel.retried.v1") return `${page.told(event.by)} tried the day again, which ends this run for good.`;
    if (event.type === "debate.called-off.v1") return `Nothing is published: ${page.explain("CallOffCause", event.cause)}.`;
    return event.type === "debate.published.v1" && `It was published as number ${event.number} of the ${event.series} series.`;
  },

  page(page) {
    const { debate } = page;
    const { started } = debate;
    const [billing, kind, number] = [billingOf(debate), deskKind(debate), numberOf(debate)];
    const story = billing?.story ?? started.story ?? {};
    const isReadable = number || turnsOf(debate).some((turn) => page.text(turn.text));
    const pitchedAt = debate.entries.findLast((entry) => isOutcome(entry) && ["pitch", "question"].includes(entry.event.question.step))?.position;
    const hasBackground = isReadable && (story.briefing || story.sources || disclosure(page));
    const editorsNote = isReadable && note(page);
    const asked = [...debate.attempts.values()].map((state) => state.asked.model);
    const tookPart = [started.editor, started.host, ...started.seats.keys(), ...speakersOf(debate).keys(), ...asked];
    return {
      kicker: kind === "reading" ? "A reading of the wire" : `${SERIES[started.series]} ${number ?? "(not published)"}`,
      dated: started.recording?.day ?? (kind ? null : debate.all("debate.published.v1").at(-1)?.at),
      title: number && castOf(debate) ? billing.question : null,
      models: [...debate.seats.keys()].filter((key) => tookPart.includes(key)),
      sections: [hasBackground && "Background", kind !== "reading" && "Transcript", editorsNote && "Editor's note", kind && "The desk's checks"],
      standfirst: isReadable && [
        billing && `The question was written by ${billing.by_editor ? `the AI editor, ${page.name(started.editor)}` : "a person"}.`,
        billing && page.source(pitchedAt),
        [...speakersOf(debate).keys()].map((key) => byline(page, key)),
        billing?.by_editor && page.byline(started.editor, "editor"),
      ],
      body: [
        provenance(debate),
        debate.audio && !page.site.asOf && player(debate),
        kind && lead(page, billing?.story ?? {}),
        hasBackground && [
          "Background",
          story.briefing && [
            kind && page.byline(started.editor, "editor"),
            page.words(story.briefing),
            started.recording ? "This came with the recording." : "Every speaker was given exactly this briefing.",
            page.footer(kind && pitchedAt),
          ],
          (story.sources ?? []).map((link) => ["•", page.words(link)]),
          disclosure(page),
        ],
        kind !== "reading" && ["Transcript", isReadable ? transcript(page) : standing(page)],
        editorsNote,
        kind && checks(page),
      ],
      making: making(page, billing),
    };
  },
};
