// What the Verify button expects of a solutions debate. It follows templates/debate.html.

import { question } from "../debate.js";
import { stands } from "../page.js";
import { WITHHELD, capitalised, counted, distinct, listed, sum, truncated } from "../phrasing.js";
import { isOutcome, saidIn } from "../withholding.js";

const FEWEST_TO_JUDGE = 3;
const FIELDS = {
  mechanism: {
    mechanism: "How it works",
    firstStep: "First step",
    cost: "Cost",
    measure: "How to check",
    objection: "Strongest objection",
    new: "What is new",
  },
  plain: { body: "The proposal" },
};
const COUNTS = { strongest: "Strongest", weakest: "Weakest", original: "Most original" };
const FOREIGN = "It seems to be in another language.";

// Which answers stand, and what they add up to

const authorsOf = (debate) => [...debate.started.seats.keys()];
const ringOf = (debate) => (debate.last("solutions.critiques-opened.v1") ?? debate.started.imported)?.ring ?? [];
const invitationsOf = (debate) => [
  ...debate.all("solutions.replies-opened.v1").flatMap(({ event }) => event.invitations),
  ...debate.all("solutions.answer-imported.v1").flatMap(({ event: { question: { step, model }, criticisms = [] } }) => {
    return step === "reply" ? { author: model, turn: 1, criticisms } : [];
  }),
];
const formOf = ({ started }) => (started.imported ? "plain" : started.method.form);
const rolesOf = (debate) => Object.keys(COUNTS).slice(0, formOf(debate) === "plain" && !debate.started.imported?.has_original ? 2 : 3);
const footer = (page, position) => page.footer(position, page.debate.madeOn && page.say("Its event in the log"));
const indexOf = (letter) => (letter ? letter.charCodeAt(0) - 65 : NaN);
const isReadable = (read) => read && !["unreadable.v1", "voided.v1"].includes(read.type);
const isPostable = (read) => ![read, ...Object.values(read.choices ?? read.replies ?? [])].some((each) => each.unposted);
const isOverCap = (debate, read) => !debate.madeOn && read.words > debate.started.method.parameters.word_cap;
const isPosted = (debate, author) => Boolean(solutionOf(debate, author) && !solutionOf(debate, author).read.unposted);

function isForeign({ started }, read) {
  if (!["en", "pt"].includes(started.language)) return read?.language === "en" && !started.language.startsWith("en-");
  const expected = started.language === "pt" ? "pt" : started.written_in;
  return Boolean(expected && read?.language && read.language !== expected);
}

const breaksARule = (debate, read) => (debate.started.language === "pt" && isForeign(debate, read)) || isOverCap(debate, read);

// The second request, if the first answer calls for one.
function secondOf(debate, first) {
  const { reading, correctedAt } = debate.state(first);
  const second = { ...first, again: true };
  const isTooLate = correctedAt && first.step === "propose" && ringOf(debate).includes(first.model);
  return reading && ((!isTooLate && breaksARule(debate, reading)) || debate.state(second).asked) ? second : null;
}

function standing(debate, first) {
  const answer = (asked) => ({ asked, read: debate.reading(asked), position: debate.state(asked).position });
  const second = secondOf(debate, first);
  if (second) {
    const read = debate.reading(second);
    if (isReadable(read) && isPostable(read) && !breaksARule(debate, read)) return answer(second);
    if (!debate.ended && !debate.isSettled(second)) return null;
  }
  return isReadable(debate.reading(first)) ? answer(first) : null;
}

const solutionOf = (debate, author) => standing(debate, question("propose", author));

function votesIn(debate, judge, read) {
  const ring = ringOf(debate);
  const order = [...ring.slice(ring.indexOf(judge)), ...ring.slice(0, ring.indexOf(judge))];
  const contradicts = read.choices.strongest.letter === read.choices.weakest.letter;
  return Object.entries(read.choices).map(([role, choice]) => {
    const author = order[indexOf(choice.letter)];
    const uncounted =
      !author ? "unknown_letter"
      : !isPosted(debate, author) ? "solution_withdrawn"
      : author === judge ? "own_solution"
      : contradicts && role !== "original" ? "named_strongest_and_weakest"
      : null;
    return { ...choice, judge, role, author, uncounted };
  });
}

// In the order of the seats, as the page has them.
function votesOf(debate) {
  return authorsOf(debate).flatMap((judge) => {
    const answer = ringOf(debate).includes(judge) && standing(debate, question("critique", judge));
    return answer ? votesIn(debate, judge, answer.read).map((vote) => ({ ...vote, answer })) : [];
  });
}

const countOf = (votes, role, author) => votes.filter((each) => each.role === role && each.author === author && !each.uncounted).length;

function leadersOf(debate, votes, role) {
  const counts = authorsOf(debate).map((author) => countOf(votes, role, author));
  const most = Math.max(...counts);
  return { most, total: sum(counts), authors: authorsOf(debate).filter((_, at) => most && counts[at] === most).sort() };
}

// Null if the criticism was never put to its target.
function replyTo(debate, vote) {
  const isPut = (each) => each.text === vote.why;
  const invitation = vote.role === "weakest" && invitationsOf(debate).find((each) => each.author === vote.author && each.criticisms.some(isPut));
  if (!invitation) return null;
  const first = question("reply", invitation.author, invitation.turn);
  const answer = standing(debate, first);
  const reply = answer?.read.replies.find((each) => each.criticism === invitation.criticisms.findIndex(isPut) + 1);
  return { answer, reply, isMissing: !reply && [first, secondOf(debate, first)].every((each) => !each || debate.isSettled(each)) };
}

// An import's replies that answer no one criticism.
function generalReplies(page, author) {
  const answer = page.debate.madeOn && standing(page.debate, question("reply", author));
  const answered = answer && invitationsOf(page.debate).find((each) => each.author === author).criticisms.length;
  return (answer ? answer.read.replies.filter((each) => each.criticism > answered) : []).map((reply) => [
    page.byline(author, page.say("replies")),
    page.prose(reply.text),
    footer(page, answer.position),
  ]);
}

function wasJudgedAsOtherWords(page, debate, author) {
  const card = debate.last("solutions.critiques-opened.v1")?.cards[author];
  const read = solutionOf(debate, author)?.read;
  if (!card || !read || !debate.last("reading.corrected.v1")) return false;
  const now = new Set([read.title, ...Object.keys(FIELDS[debate.started.method.form]).flatMap((name) => read.fields[name] ?? [])]);
  const seen = page.namedIn(card);
  return seen.size !== now.size || [...now].some((id) => !seen.has(id));
}

function groupingOf(debate) {
  const groupings = debate.all("solutions.grouping-opened.v1").map(({ event }, at) => {
    return { ...event, read: standing(debate, question("group", event.grouper, at + 1))?.read };
  });
  const used = groupings.findLast(({ read }) => read && !read.unposted);
  const isShown = used && (!used.after_the_fact || debate.last("solutions.groups-approved.v1"));
  const groups = (isShown ? used.read.groups : []).map(({ name, members }) => {
    return { name, authors: members.map((letter) => used.cards[indexOf(letter)][0]).filter((each) => isPosted(debate, each)) };
  });
  return { latest: groupings.at(-1), used, groups: groups.filter((each) => each.authors.length) };
}

// The page

function leaders(page, votes, role) {
  const { most, total, authors } = leadersOf(page.debate, votes, role);
  if (!authors.length) return page.say("none, as no choice counted");
  const titled = (author) => page.say("“{title}” by {name}", { title: page.told(solutionOf(page.debate, author).read.title), name: page.name(author) });
  const names = listed(authors.map(titled), page.say("and"));
  const share = page.say(total === 1 ? "in the only critique that counted" : "in {count} of the {total} critiques that counted", { count: most, total });
  return page.say(authors.length > 1 ? "a tie between {names}, each named {share}" : "{names}, named {share}", { names, share });
}

function verdict(page, votes, { picks, ranked, isJudged }) {
  const { debate } = page;
  const { designer, origin } = debate.started;
  const say = page.say.bind(page);
  const answered = authorsOf(debate).filter((author) => solutionOf(debate, author));
  return [
    debate.status !== "finished"
      ? say("No result is final. Status: {status}.", { status: say(page.status) })
      : !isJudged && debate.madeOn ? say("There is no pick, as no critique was imported.")
      : !isJudged && say("There is no pick. With fewer than {fewest} posted solutions there is no critique round.", { fewest: FEWEST_TO_JUDGE }),
    isJudged && [
      say("The models' pick: {leaders}.", { leaders: leaders(page, votes, "strongest") }),
      rolesOf(debate).includes("original") && say("Most original: {leaders}.", { leaders: leaders(page, votes, "original") }),
      say(debate.madeOn ? "This is the models' taste, not a vote." : "This is the models' taste, not a vote. Judging was blind."),
    ],
    say("Models that answered: {answered} of {asked}. Solutions posted: {posted}.", {
      answered: answered.length,
      asked: authorsOf(debate).length,
      posted: ranked.length,
    }),
    origin === "operator" && !debate.madeOn && say("An operator started this debate."),
    answered.map((author) =>
      wasJudgedAsOtherWords(page, debate, author) &&
      say("The solution by {name} was corrected after it was judged. Its counts and comments are for the words that the judges saw.", { name: page.name(author) }),
    ),
    designer && say("{name} helped design this method, and took part.", { name: page.name(designer) }),
    picks.includes(designer) && say(picks.length > 1 ? "Its own solution is among the tied picks." : "The pick is its own solution."),
  ];
}

function comment(page, vote) {
  const { debate } = page;
  const why = (kind, label) => ({ why: page.say(page.explain(kind, label)) });
  const { answer, reply, isMissing } = replyTo(debate, vote) ?? {};
  return [
    page.byline(vote.judge, page.say("named it {role}", { role: page.say(vote.role) })),
    vote.unposted ? page.say("The comment is not posted: {why}.", why("Unposted", vote.unposted)) : page.prose(vote.why),
    vote.uncounted && page.say("(not counted: {why})", why("Uncounted", vote.uncounted)),
    isForeign(debate, vote.answer.read) && page.say(FOREIGN),
    footer(page, vote.answer.position),
    isMissing && page.say("The author gave no reply."),
    reply && [
      page.byline(vote.author, page.say("replies")),
      reply.unposted ? page.say("The author's reply is not posted: {why}.", why("Unposted", reply.unposted)) : page.prose(reply.text),
      isForeign(debate, answer.read) && page.say(FOREIGN),
      footer(page, answer.position),
    ],
  ];
}

function originality(page, vote) {
  return [
    page.byline(vote.judge),
    `${page.say("Most original")}: ${page.told(solutionOf(page.debate, vote.author).read.title)}`,
    vote.unposted ? page.say("The comment is not posted: {why}.", { why: page.say(page.explain("Unposted", vote.unposted)) })
    : page.text(vote.why) === null ? page.say("It gave no reason, or its reason is withheld.")
    : page.prose(vote.why),
    footer(page, vote.answer.position),
  ];
}

const linkVerdict = (debate, link) => debate.all("link.checked.v1").findLast(({ event }) => event.link === link)?.event.verdict;

function card(page, votes, picks, author) {
  const { debate } = page;
  const { read, position } = solutionOf(debate, author);
  const isAnyPublic = [read.title, ...Object.values(read.fields)].some((id) => page.text(id));
  const fields = Object.entries(FIELDS[formOf(debate)]).filter(([name]) => isAnyPublic && read.fields[name]);
  const sources = (read.sources ?? []).filter((link) => linkVerdict(debate, link) === "opened");
  return [
    page.byline(author),
    page.words(read.title),
    debate.status === "finished" && picks.includes(author) && page.say(picks.length > 1 ? "Tied pick" : "The models' pick"),
    read.kind && capitalised(page.say(read.kind)),
    rolesOf(debate).map((role) => countOf(votes, role, author) && `${page.say(COUNTS[role])} × ${countOf(votes, role, author)}`),
    fields.map(([name, heading]) => [page.say(heading), page.prose(read.fields[name])]),
    sources.length && [page.say("Sources, opened but not read"), sources.map((link) => page.words(link))],
    isOverCap(debate, read) && page.say("Over the cap, at {words} words.", read),
    isForeign(debate, read) && page.say(FOREIGN),
    footer(page, position),
    votes.filter((vote) => vote.author === author && vote.role !== "original").map((vote) => comment(page, vote)),
    generalReplies(page, author),
  ];
}

function cards(page, votes, { picks, ranked }) {
  const { debate } = page;
  if (!ranked.length) return page.say("No solution has been posted.");
  const { latest, used, groups } = groupingOf(debate);
  const groupOf = (author) => groups.find((group) => group.authors.includes(author));
  const of = (group) => ranked.filter((author) => groupOf(author) === group).map((author) => card(page, votes, picks, author));
  const groupedAt = debate.entries.findLast((entry) => isOutcome(entry) && entry.event.question.step === "group")?.position;
  const rest = of(undefined);
  return [
    page.say("Figures are each model's own, and nobody has checked them."),
    groups.length && [
      page.say("Grouped by {name}, which took no part. Groups change no count.", { name: page.name(latest.grouper) }),
      latest.after_the_fact && page.say("These groups were made after the debate, and an operator approved them."),
      isForeign(debate, used.read) && page.say(FOREIGN),
      page.byline(latest.grouper),
      page.source(groupedAt, page.say("The grouper's prompt and raw answer")),
      distinct(ranked.map(groupOf)).map((group) => group && [page.words(group.name), of(group)]),
      rest.length && page.say("In no group"),
    ],
    rest,
  ];
}

function whoNamedWhom(page, votes) {
  const { debate } = page;
  const judges = authorsOf(debate).filter((author) => ringOf(debate).includes(author));
  const named = (judge, role) => votes.find((vote) => vote.judge === judge && vote.role === role && !vote.uncounted)?.author;
  const mark = (judge, author) => (named(judge, "strongest") === author ? "+" : named(judge, "weakest") === author && "−");
  return [
    page.say("Who named whom"),
    page.say("Each row is a judge, and each column an author. A plus marks the strongest, and a minus the weakest."),
    stands("svg"),
    judges.map((judge, at) => [`${at + 1} ${at + 1}`, truncated(page.name(judge), 19), judges.map((author) => mark(judge, author))]),
    stands("details"),
    ["The figures", "Judge", ...rolesOf(debate).map((role) => COUNTS[role])].map((english) => page.say(english)),
    judges.map((judge) => [page.name(judge), rolesOf(debate).map((role) => (named(judge, role) ? page.name(named(judge, role)) : "–"))]),
  ];
}

function notPosted(page) {
  const { debate } = page;
  const why = (kind, label) => page.say(label ? page.explain(kind, label) : "it has not been checked");
  const lines = authorsOf(debate).flatMap((author) => {
    const [read, name] = [solutionOf(debate, author)?.read, page.name(author)];
    if (read?.unposted) return page.say("The solution by {name}: {why}.", { name, why: why("Unposted", read.unposted) });
    return (read?.sources ?? []).flatMap((link, at) => {
      const found = linkVerdict(debate, link);
      return found === "opened" ? [] : page.say("Source {number} from {name}: {why}.", { number: at + 1, name, why: why("LinkVerdict", found) });
    });
  });
  const unposted = groupingOf(debate).latest?.read?.unposted;
  if (unposted) lines.push(page.say("The groups: {why}.", { why: why("Unposted", unposted) }));
  return lines.length && [page.say("Not posted"), lines.map((line) => `• ${line}`)];
}

function told(page, debate, asked, read) {
  if (read.type === "groups.v1") return `made ${counted(read.groups.length, "group")}`;
  if (read.type === "replies.v1") return `replied to ${counted(read.replies.length, "criticism")}`;
  if (read.type === "critique.v1") {
    const votes = votesIn(debate, asked.model, read).filter((vote) => vote.role !== "original");
    return `named ${listed(votes.map((vote) => `${vote.author ? page.name(vote.author) : "no known solution"} ${vote.role}${vote.uncounted ? " (not counted)" : ""}`))}`;
  }
  if (read.unposted) return `proposed a solution that is not posted: ${page.explain("Unposted", read.unposted)}`;
  return `proposed “${page.told(read.title)}” (${counted(read.words, "word")}${isOverCap(debate, read) ? ", over the cap" : ""})`;
}

export default {
  steps: ["propose", "group", "critique", "reply"],

  posts(read) {
    if (read.type === "solution.v1") return { solution: [read.title, ...Object.values(read.fields), ...(read.sources ?? [])] };
    if (read.type === "groups.v1") return { groups: read.groups.map((group) => group.name) };
    const choices = Object.entries(read.choices ?? {}).map(([role, choice]) => [role, [choice.why]]);
    return Object.fromEntries([...choices, ...(read.replies ?? []).map((reply) => [reply.criticism, [reply.text]])]);
  },

  unapproved(entries) {
    if (entries.some(({ event }) => event.type === "solutions.groups-approved.v1")) return [];
    const groupings = entries.filter(({ event }) => event.type === "solutions.grouping-opened.v1");
    const isLate = ({ step, turn = 1 }) => step === "group" && groupings[turn - 1]?.event.after_the_fact;
    return entries.filter((entry) => (isOutcome(entry) || entry.event.reading) && isLate(entry.event.question)).flatMap(saidIn);
  },

  policy: (debate, { step, again }) => ({
    retryOnly: again ? ["server_error"] : null,
    isDispensable: step === "group" && !debate.last("debate.helper-joined.v1"),
  }),

  rounds: (debate) => [
    authorsOf(debate).map((author) => question("propose", author)),
    ringOf(debate).map((judge) => question("critique", judge)),
    invitationsOf(debate).map((each) => question("reply", each.author, each.turn)),
  ],

  result(debate) {
    const votes = votesOf(debate);
    const isAnswered = (vote) => {
      const reply = !vote.uncounted && !vote.unposted && replyTo(debate, vote)?.reply;
      return reply && !reply.unposted;
    };
    const counts = {
      posted: (author) => Number(isPosted(debate, author)),
      ...Object.fromEntries(Object.keys(COUNTS).map((role) => [role, (author) => countOf(votes, role, author)])),
      replies: (author) => votes.filter((vote) => vote.author === author && isAnswered(vote)).length,
    };
    return {
      name: "pick",
      counts: Object.entries(counts).flatMap(([name, count]) => authorsOf(debate).map((author) => [author, name, count(author)])),
      verdict: leadersOf(debate, votes, "strongest").authors,
    };
  },

  tellReading(page, debate, asked, read) {
    const isLate = read.type === "solution.v1" && wasJudgedAsOtherWords(page, debate, asked.model);
    return (
      told(page, debate, asked, read) +
      (isForeign(debate, read) ? ", seemingly in another language" : "") +
      (isLate ? ", though its counts are for the other words that the judges saw" : "")
    );
  },

  tell(page, { type, by, text }) {
    if (type === "solutions.note-imported.v1") return `${page.told(by)} imported a note with it: ${page.told(text)}`;
    return type === "solutions.groups-approved.v1" && `${page.told(by)} approved the groups.`;
  },

  page(page) {
    const { debate } = page;
    const { summary, details, category, country } = debate.started;
    const votes = votesOf(debate);
    const strongest = (author) => countOf(votes, "strongest", author);
    const ranked = authorsOf(debate).filter((author) => isPosted(debate, author)).sort((a, b) => strongest(b) - strongest(a));
    const found = { ranked, picks: leadersOf(debate, votes, "strongest").authors, isJudged: ringOf(debate).length > 0 };
    const mostOriginal = leadersOf(debate, votes, "original").authors;
    const reasons = votes.filter((vote) => vote.role === "original" && !vote.uncounted && mostOriginal.includes(vote.author));
    const whyOriginal = reasons.length && page.say("Why it is the most original");
    const row = (author) => [
      page.text(solutionOf(debate, author).read.title) ?? WITHHELD,
      page.name(author),
      rolesOf(debate).map((role) => `${countOf(votes, role, author)}`),
    ];
    return {
      kicker: "Solutions",
      sections: ["Result", "Solutions", found.isJudged && "Who named whom"],
      standfirst: summary && page.words(summary),
      body: [
        debate.madeOn && page.say("This debate was run elsewhere and imported. Nobody can check how it was run."),
        (details || category || country) && [
          page.say("The issue"),
          details && [page.prose(details), page.footer()],
          category && [`${page.say("Category")}:`, page.words(category)],
          country && `${page.say("Country")}: ${country}`,
        ],
        [page.say("Result"), verdict(page, votes, found)],
        found.isJudged && [page.say("Who named whom"), whyOriginal, page.say("The scoreboard")],
        found.isJudged && [page.say("Solution"), rolesOf(debate).map((role) => page.say(COUNTS[role])), ranked.map(row)],
        [page.say("Solutions"), cards(page, votes, found)],
        [whyOriginal, reasons.map((vote) => originality(page, vote))],
        found.isJudged && whoNamedWhom(page, votes),
        notPosted(page),
      ],
      making: [
        debate.madeOn
          ? page.say("An operator imported these words, and says that AI models wrote them. The prompts and raw answers are not on the record.")
          : debate.last("debate.embargo-set.v1")
          ? page.say("AI models wrote every solution, comment and reply. An operator could read them while they were under embargo.")
          : page.say("AI models wrote every solution, comment and reply. Nobody read them before they were published."),
        page.say("How this format works"),
      ],
    };
  },
};
