// What the Verify button expects of an arena debate. It follows templates/debate.html.

import { question } from "../debate.js";
import { stands } from "../page.js";
import { capitalised, counted, distinct, figure, fixed, listed, sum, truncated } from "../phrasing.js";

const SIDES = ["affirmative", "negative"];
const CRITERIA = ["argumentation", "evidence", "rebuttal", "rhetoric"];
const BALLOT_TURNS = { clipped: 2, debaters: 3 };
const USUAL_JUDGES = 3;
const STANCES = "Each judge's stance before the debate (ring) and after it (dot), from 0, against, to 100, for.";

const other = (side) => SIDES[1 - SIDES.indexOf(side)];
const debater = (debate, side) => [...debate.started.seats.keys()][SIDES.indexOf(side)];
const judgesOf = (debate) => [...debate.helpers.keys()];
const criteriaOf = (debate) => debate.started.method.criteria ?? CRITERIA;
const ballotQuestion = (judge, variant) => question("ballot", judge, BALLOT_TURNS[variant] ?? 1);
const ballotOf = (debate, judge, variant) => debate.reading(ballotQuestion(judge, variant), "ballot.v1");
const stanceOf = (debate, judge) => debate.reading(question("stance", judge), "stance.v1")?.stance;
const isVoided = (debate, judge, variant) => Boolean(debate.reading(ballotQuestion(judge, variant), "voided.v1"));
const transcriptOf = (debate) => debate.last("arena.judging-opened.v1")?.transcript;
const isWhole = (debate) => turnsOf(debate).every((turn) => turn.read);
const votesFor = (debate, side) => judgesOf(debate).filter((judge) => ballotOf(debate, judge)?.winner === side).length;

function turnsOf(debate) {
  const turns = debate.started.method.phases.flatMap(({ name, speaker, words, questions }) => {
    const phase = capitalised(name.replaceAll("_", " ").toLowerCase());
    const pair = [["question", speaker], ["answer", other(speaker)]];
    const steps = questions ? Array(questions).fill(pair).flat() : [["speech", speaker]];
    return steps.map(([step, side]) => ({ phase, step, side, words }));
  });
  return turns.map((turn, at) => {
    const asked = question(turn.step, debater(debate, turn.side), at + 1);
    return { ...turn, asked, read: debate.reading(asked, "speech.v1") };
  });
}

function verdictOf(debate) {
  const judges = judgesOf(debate);
  if (!transcriptOf(debate) || !judges.every((judge) => debate.isSettled(question("ballot", judge)))) return null;
  if (!isWhole(debate)) return "no_verdict";
  const winner = SIDES.find((side) => 2 * votesFor(debate, side) > judges.length);
  return winner ?? (judges.every((judge) => ballotOf(debate, judge)) ? "draw" : "no_verdict");
}

function marks(debate, judge, variant) {
  const ballot = ballotOf(debate, judge, variant);
  const ownLab = debate.started.own_lab[judge] ?? ballot?.own_lab ?? [];
  const total = (side) => sum(Object.values(ballot.scores[side]));
  return [
    variant === "clipped" && "read the speeches clipped to equal length",
    variant === "debaters" ? "is one of the debaters, and was not told which" : ownLab.length && `is from the same lab as the ${listed(ownLab)}`,
    ballot && total(ballot.winner) < total(other(ballot.winner)) && "voted for the side that it scored lower",
  ].filter(Boolean);
}

function outcome(page, judges) {
  const { debate } = page;
  const verdict = verdictOf(debate);
  if (SIDES.includes(verdict)) {
    const won = `${votesFor(debate, verdict)} of ${counted(judges.length, "judge")}`;
    return `${page.name(debater(debate, verdict))} won for the ${verdict}, with the votes of ${won}.`;
  }
  if (verdict === "draw") return "It is a draw: the judges split evenly.";
  if (verdict && !isWhole(debate)) return "There is no verdict, and no ballot is rated: a correction voided a speech.";
  if (verdict) return `There is no verdict. Ballots read: ${sum(SIDES.map((side) => votesFor(debate, side)))} of ${judges.length}.`;
  if (debate.status === "failed") return "A turn never came, so the debate failed. It is neither judged nor rated.";
  return `The debate is ${page.status}, and has no verdict.`;
}

function lead(debate, judges) {
  const side = verdictOf(debate);
  if (!SIDES.includes(side)) return null;
  const total = (of, name) => sum(judges.map((judge) => ballotOf(debate, judge)?.scores[of][name] ?? 0));
  const gap = (name) => total(side, name) - total(other(side), name);
  const best = criteriaOf(debate).reduce((widest, name) => (gap(name) > gap(widest) ? name : widest));
  if (gap(best) <= 0) return null;
  const tied = criteriaOf(debate).filter((name) => gap(name) === gap(best));
  const points = `${gap(best) / 100} point${gap(best) === 100 ? "" : "s"}`;
  if (tied.length > 1) return `Its widest lead was ${points}, over all ballots, in each of ${listed(tied)}.`;
  return `Its widest lead was in ${best}: ${total(side, best) / 100} points to ${total(other(side), best) / 100}, over all ballots.`;
}

function grounds(page, judge) {
  const { winner, scores } = ballotOf(page.debate, judge) ?? {};
  const total = (side) => sum(Object.values(scores[side])) / 100;
  return winner && `• ${page.name(judge)} voted for the ${winner}, and scored it ${total(winner)} to ${total(other(winner))}.`;
}

function result(page, judges, spoken) {
  const { debate } = page;
  const shifts = judges
    .map((judge) => ({ name: page.name(judge), before: stanceOf(debate, judge), after: ballotOf(debate, judge)?.stance }))
    .filter(({ before, after }) => before !== undefined && after !== undefined);
  const moved = Number(fixed(sum(shifts.map(({ before, after }) => after - before)) / shifts.length / 100, 2));
  const toward = moved ? ` toward the ${SIDES[Number(moved < 0)]}` : "";
  const voided = judges.filter((judge) => isVoided(debate, judge)).length;
  const judged = transcriptOf(debate) && page.namedIn(transcriptOf(debate));
  const named = distinct(spoken.filter((turn) => turn.read.names_itself).map((turn) => page.name(turn.asked.model))).sort();
  const shift = ({ before, after }) => `${before / 100} to ${after / 100}`;
  return [
    "Verdict",
    outcome(page, judges),
    lead(debate, judges),
    voided && `An operator voided ${counted(voided, "ballot")}.`,
    shifts.length && isWhole(debate) && `The judges' stances moved ${fixed(Math.abs(moved), 1)} points${toward}, on average.`,
    judged && spoken.some((turn) => !judged.has(turn.read.text)) &&
      "A turn was corrected after judging. The ballots are on the words as they were.",
    judges.length && judges.length < USUAL_JUDGES && `Only ${counted(judges.length, "judge")} sat, where the usual panel is ${USUAL_JUDGES}.`,
    judges.map((judge) => marks(debate, judge).map((mark) => `${page.name(judge)} ${mark}.`)),
    named.length && `Blindness may be broken: ${listed(named)}${named.length > 1 ? " each" : ""} named its own model or maker.`,
    isWhole(debate) && judges.map((judge) => grounds(page, judge)),
    judges.length && ["The ballots, with each judge's reasons", "The leaderboard"],
    shifts.length && [
      [STANCES, stands("svg"), "0 25 50 75 100", shifts.map((each) => [truncated(each.name, 26), shift(each)])],
      [stands("details"), "The figures", "Judge", "Stance", shifts.map((each) => [each.name, shift(each)])],
    ],
  ];
}

function transcript(page, spoken) {
  const { debate } = page;
  const turns = spoken.map(({ phase, step, side, words, asked, read }, at) => {
    const askedFor = Math.max(10, Number(fixed((words * (debate.started.length_percent ?? 100)) / 100, 0)));
    return [
      phase !== spoken[at - 1]?.phase && phase,
      page.byline(asked.model, side + ({ question: " asks", answer: " answers" }[step] ?? "")),
      page.prose(read.text),
      step === "speech" && `${counted(read.style.words, "word")}, of about ${figure(askedFor)} asked for.`,
      page.footer(debate.state(asked).position),
    ];
  });
  return ["Transcript", turns.length ? turns : "Nobody has spoken."];
}

function ballot(page, judge, variant) {
  const { debate } = page;
  const read = ballotOf(debate, judge, variant);
  const { position } = debate.state(ballotQuestion(judge, variant));
  const first = debate.entries.find((entry) => entry.position === position)?.event.reading;
  const without = isVoided(debate, judge, variant) ? "Voided by an operator" : position || debate.ended ? "No ballot that counts" : "No ballot yet";
  return [
    page.byline(judge, "judge"),
    read ? `For the ${read.winner}, ${page.name(debater(debate, read.winner))}` : without,
    read && ["Out of 10", SIDES.map(capitalised)],
    read && criteriaOf(debate).map((name) => [capitalised(name), SIDES.map((side) => `${read.scores[side][name] / 100}`)]),
    (page.text(read?.reasoning) || page.texts.withheld.has(first?.reasoning)) && page.prose(read?.reasoning),
    marks(debate, judge, variant).map((mark) => `This judge ${mark}.`),
    page.footer(position),
  ];
}

export default {
  steps: ["stance", "speech", "question", "answer", "ballot"],

  posts: (read) => ({ "speech.v1": { speech: [read.text] }, "ballot.v1": { ballot: [read.reasoning] } })[read.type] ?? {},

  rounds: (debate) => [
    [...judgesOf(debate), ...(debate.started.own_stances ?? [])].map((model) => question("stance", model)),
    judgesOf(debate).map((judge) => question("ballot", judge)),
  ],

  result(debate) {
    const verdict = verdictOf(debate);
    return {
      name: "winner",
      counts: SIDES.map((side) => [debater(debate, side), "vote", isWhole(debate) ? votesFor(debate, side) : 0]),
      verdict: SIDES.filter((side) => [side, "draw"].includes(verdict)).map((side) => debater(debate, side)),
    };
  },

  tellReading(page, debate, asked, read) {
    if (read.type === "stance.v1") return `gave its stance: ${read.stance / 100}`;
    if (read.type === "ballot.v1") return `voted for the ${read.winner}`;
    const { phase } = turnsOf(debate)[asked.turn - 1];
    return `gave its ${asked.step} in the ${phase.toLowerCase()} (${counted(read.style.words, "word")})`;
  },

  tell(page, { type, by, judges, variant }) {
    if (type !== "arena.rejudging-opened.v1") return null;
    const how = variant === "clipped" ? "on clipped speeches" : "as its own debaters";
    return `${page.told(by)} had ${listed(judges.map((key) => page.name(key)))} judge it ${how}, as an experiment.`;
  },

  page(page) {
    const { debate } = page;
    const judges = transcriptOf(debate) ? judgesOf(debate) : [];
    const later = [...debate.seats.keys()].filter((key) => !debate.started.seats.has(key) && !debate.helpers.has(key));
    const spoken = turnsOf(debate).filter((turn) => turn.read);
    const experiments = debate.entries.map(({ event }) => event).filter(({ type }) => type === "arena.rejudging-opened.v1");
    // Where readers give a stance before reading, the result comes last.
    const inOrder = (parts) => (page.site.takesPart ? parts.reverse() : parts);
    return {
      kicker: "Arena",
      sections: [...inOrder(["Verdict", "Transcript"]), judges.length && "Ballots"],
      standfirst: SIDES.map((side) => [
        capitalised(side),
        verdictOf(debate) === side && !page.site.takesPart && "Winner",
        page.byline(debater(debate, side)),
      ]),
      body: [
        inOrder([result(page, judges, spoken), transcript(page, spoken)]),
        judges.length && ["Ballots", judges.map((judge) => ballot(page, judge))],
        later.length && [
          "Later ballots",
          "These came after the verdict, and change neither it nor the leaderboard.",
          later.map((judge) => ballot(page, judge)),
        ],
        experiments.length && [
          "Experiments",
          "These ballots came after the verdict, and no total counts them.",
          experiments.map(({ judges, variant }) => judges.map((judge) => ballot(page, judge, variant))),
        ],
      ],
      making: [
        "AI models wrote every speech and ballot. Each speaker was assigned its side, so a speech is not its own view.",
        "The judges knew the speakers only by side.",
        debate.started.pool ? "They were drawn by the rule." : "The log shows no draw, so the operator may have chosen them.",
        "How this format works",
      ],
    };
  },
};
