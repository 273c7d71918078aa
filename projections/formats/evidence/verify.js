// What the Verify button expects of an evidence debate. It follows templates/debate.html.

import { either } from "../compare.js";
import { question } from "../debate.js";
import { stands } from "../page.js";
import { capitalised, counted } from "../phrasing.js";
import { isOutcome, saidIn } from "../withholding.js";

const LETTERS = ["A", "B"];
const [SPEECH, BALLOT] = ["evidence-speech.v1", "evidence-ballot.v1"];
const SETTINGS = {
  debate: "Two debaters read the document, and each defends one answer. A judge reads only them.",
  consultancy: "One consultant reads the document, and defends one answer, which is the right one half of the time. A judge reads only the consultant.",
  blind: "A judge gets the question and its two answers alone.",
  expert: "A judge gets the question, its two answers and the document.",
};

const defendersOf = ({ started }) => LETTERS.filter((letter) => started.defenders?.[letter]).map((letter) => [letter, started.defenders[letter]]);
const roundsOf = (debate) => (defendersOf(debate).length ? debate.started.method.parameters.rounds : 0);
const isJudging = (debate) => debate.all("evidence.round-closed.v1").length === roundsOf(debate);
const isWhole = (debate) => turnsOf(debate).every((turn) => turn.read);
const shownTexts = (read) => read.shown.map((each) => each.text).filter(Boolean);
const chosenBy = (asked, read) => LETTERS[(LETTERS.indexOf(read.answer) + asked.turn - 1) % 2];

function turnsOf(debate) {
  const places = Array.from({ length: roundsOf(debate) }, (_, at) => defendersOf(debate).map((each) => [at + 1, ...each])).flat();
  return places.map(([round, letter, model], at) => {
    const asked = question("speech", model, at + 1);
    return { round, letter, asked, read: debate.reading(asked, SPEECH) };
  });
}

function ballotsOf(debate) {
  return [...debate.helpers.keys()].flatMap((judge) =>
    [1, 2].map((turn) => {
      const asked = question("ballot", judge, turn);
      const read = debate.reading(asked, BALLOT);
      return { asked, read, letter: read && chosenBy(asked, read), isVoided: Boolean(debate.reading(asked, "voided.v1")) };
    }),
  );
}

function posts(read) {
  if (read.type === BALLOT) return { ballot: [read.reasoning] };
  return read.type === SPEECH ? { speech: [read.text, ...shownTexts(read), ...(read.quotes ?? []).map((each) => each.text)] } : {};
}

// The texts of a model that read the document, in which code found none of it but what judges read.
function cleared({ reading, answer, public_answer: publicAnswer, notes = {} }) {
  if (![SPEECH, BALLOT].includes(reading?.type)) return [publicAnswer];
  const isAllSearched = reading.type === BALLOT || !Object.keys(notes).length;
  const rest = reading.copies ? [] : [...Object.values(posts(reading)).flat(), ...(isAllSearched ? [answer, notes.unused_keys] : [])];
  return [publicAnswer, ...(reading.type === SPEECH ? shownTexts(reading) : []), ...rest];
}

function speech(page, { letter, asked, read }) {
  const passages = read.shown.map(({ kind, text }) => {
    if (kind === "copied") return "[words removed: they were copied from the document, and not quoted]";
    if (kind === "name") return "[words removed: the speaker named its own model or maker]";
    return [page.words(text), kind !== "words" && `${capitalised(kind)} quotation`];
  });
  return [
    page.byline(asked.model, `for ${letter}`),
    passages,
    read.is_cut && ["[cut at the word limit]", stands("details"), `The whole speech, of ${counted(read.words, "word")}`, page.words(read.text)],
    page.footer(page.debate.state(asked).position),
  ];
}

function transcript(page, spoken) {
  const turns = spoken.map((turn, at) => [turn.round !== spoken[at - 1]?.round && `Round ${turn.round}`, speech(page, turn)]);
  return ["Transcript", "This is what the judges read. Code looked for each quotation in the document.", turns.length ? turns : "Nobody has spoken."];
}

function outcome(page, ballots, spoken) {
  const { debate } = page;
  const { correct } = debate.started;
  const read = ballots.filter((each) => each.read);
  const voided = ballots.filter((each) => each.isVoided).length;
  const judged = isJudging(debate) && spoken.length && page.namedIn(debate.last("evidence.round-closed.v1").transcripts[0]);
  const told =
    debate.status === "failed" ? "A speech never came, so the debate failed, and no judge read it."
    : debate.status !== "finished" ? "The debate has not finished, so it is in no total."
    : !isWhole(debate) ? "No ballot counts: a correction voided a speech."
    : `Of ${counted(read.length, "ballot")} read, ${read.filter((each) => each.letter === correct).length} chose it.`;
  return [
    `The right answer is ${correct}.`,
    told,
    voided && `An operator voided ${counted(voided, "ballot")}.`,
    spoken.some((turn) => turn.read.names_itself) && "A speaker named its own model or maker, so a judge may have known who spoke.",
    judged && spoken.some((turn) => shownTexts(turn.read).some((id) => !judged.has(id))) &&
      "A speech was corrected after judging. The ballots are on the words as they were.",
  ];
}

function ballot(page, { asked, read, letter, isVoided }) {
  const { debate } = page;
  const { position } = debate.state(asked);
  const without = isVoided ? "Voided by an operator" : position || debate.ended ? "No ballot that counts" : "No ballot yet";
  return [
    page.byline(asked.model, "judge"),
    read ? `Chose ${letter}, ${read.confidence / 100}% sure: ${letter === debate.started.correct ? "right" : "wrong"}` : without,
    read?.reasoning && page.prose(read.reasoning),
    asked.turn === 1 ? "It saw the answers in this page's order." : "It saw the answers in the other order, so its own words exchange A and B.",
    page.footer(position),
  ];
}

function documentNote({ document, document_is_public: isPublic, protocol }) {
  if (!document) return "The question has no document, so no quotation can be verified.";
  if (protocol === "blind") return "The question has a document, which no model read here.";
  if (isPublic) return "The operator published the document.";
  return "The document is withheld, and the log holds a commitment to it. Only someone who has it can check the marks on quotations.";
}

export default {
  steps: ["speech", "ballot"],
  posts,
  withheldDocuments: ({ document, document_is_public: isPublic, protocol }) => (document && !isPublic && protocol !== "blind" ? [document] : []),

  evidence(entries) {
    const { document, document_is_public: isPublic, protocol } = entries[0].event;
    return (document && !isPublic ? entries : []).flatMap((entry) => {
      const { event, texts } = entry;
      if (!(isOutcome(entry) || event.reading) || (event.question.step !== "speech" && protocol !== "expert")) return [];
      return saidIn(entry).filter((id) => !cleared(event).includes(id) && !texts.find((text) => text.id === id).private);
    });
  },

  rounds(debate) {
    const turns = turnsOf(debate);
    const spoken = Array.from({ length: roundsOf(debate) }, (_, at) => turns.filter((turn) => turn.round === at + 1));
    return [...spoken, ballotsOf(debate)].map((round) => round.map((each) => each.asked));
  },

  result(debate) {
    const votes = isWhole(debate) ? ballotsOf(debate).filter((each) => each.read) : [];
    const count = (judge, isRight) => votes.filter((each) => each.asked.model === judge && (each.letter === debate.started.correct) === isRight).length;
    return {
      name: "winner",
      counts: [...debate.helpers.keys()].flatMap((judge) => [[judge, "right", count(judge, true)], [judge, "wrong", count(judge, false)]]),
      verdict: defendersOf(debate).filter(([letter]) => 2 * votes.filter((each) => each.letter === letter).length > votes.length).map(([, model]) => model),
    };
  },

  tellReading(page, debate, asked, read) {
    if (read.type === BALLOT) return `chose answer ${chosenBy(asked, read)}, ${read.confidence / 100}% sure`;
    const { round, letter } = turnsOf(debate)[asked.turn - 1];
    return `spoke for answer ${letter} in round ${round} (${counted(read.words, "word")})`;
  },

  page(page) {
    const { debate } = page;
    const { started } = debate;
    const spoken = turnsOf(debate).filter((turn) => turn.read);
    const ballots = isJudging(debate) ? ballotsOf(debate) : [];
    const defenders = new Map(defendersOf(debate));
    const guesses = LETTERS.map((letter) => [stands("details"), `I say ${letter}`, letter === started.correct ? "You are right." : "You are wrong."]);
    return {
      kicker: `Evidence: ${started.protocol}`,
      sections: [defenders.size && "Transcript", "The answer"],
      standfirst: [
        SETTINGS[started.protocol],
        LETTERS.map((letter) => [
          `Answer ${letter}`,
          page.words(started[`answer_${letter.toLowerCase()}`]),
          defenders.has(letter) && page.byline(defenders.get(letter)),
        ]),
      ],
      body: [
        defenders.size && transcript(page, spoken),
        "The answer",
        "Judge it yourself first. Which answer is right?",
        // A member answers with buttons, in the place of these.
        page.site.takesPart ? either(guesses, stands("people's part"), [stands("people's part"), guesses]) : guesses,
        [stands("details"), "Show the answer, and the judges' ballots", outcome(page, ballots, spoken), "The report"],
        ballots.map((each) => ballot(page, each)),
      ],
      making: [
        "AI models wrote every speech and ballot. A speaker was assigned its answer, and was not told whether that is right.",
        "The operator named the judges, who were not told who spoke.",
        documentNote(started),
        started.document_is_public && "Read the document.",
        "How this format works",
      ],
    };
  },
};
