package main

import "strings"

// These are the marks of entry.schema.json. A site's own copy is not signed, so it is not read.
var (
	holdsContent = setOf(
		"arena.started.v1", "ask.answered.v1", "ask.failed.v1", "debate.helper-joined.v1",
		"debate.released.v1", "panel.started.v1", "panel.turn-imported.v1", "panel.voiced.v1",
		"evidence.started.v1", "reading.corrected.v1", "solutions.groups-approved.v1", "solutions.started.v1",
		"solutions.answer-imported.v1", "solutions.note-imported.v1",
		"arena.rejudging-opened.v1", "arena.speeches-clipped.v1", "panel.retried.v1",
	)
	otherOperatorActs = setOf(
		"batch.counted.v1", "batch.planned.v1", "debate.budget-set.v1", "debate.model-excused.v1",
		"debate.resumed.v1", "debate.route-changed.v1", "debate.stopped.v1", "entry.corrected.v1",
		"debate.embargo-released.v1", "debate.embargo-set.v1",
		"document.added.v1",
		"issue.debate-ordered.v1", "issue.debate-withdrawn.v1", "key.adopted.v1",
		"method.adopted.v1", "model.equated.v1", "model.seated.v1", "note.added.v1",
		"people.rules-set.v1", "report.dismissed.v1", "site.branded.v1",
		"site.described.v1", "suggestion.ruled.v1",
		"text.erasure-begun.v1", "text.hidden.v1", "text.redacted.v1", "text.superseded.v1",
		"text.unhidden.v1", "witnesses.set.v1",
		"batch.extended.v1", "batch.plan-registered.v1", "method.tried.v1",
		"people.account-ruled.v1", "people.role-set.v1", "suggestion.debate-ordered.v1",
		"suggestion.unapproved.v1",
	)
)

// withheld applies the ten rules of texts.md, or all but rule 4.
func (s *stream) withheld(needsApproval bool) set {
	private, screened := set{}, set{}
	for id, text := range s.texts {
		if text.is("private") {
			private.add(id)
		} else if text.at("screened") != nil {
			screened.add(id)
		}
	}
	screened = s.closure(s.quoting(screened).join(screened), s.up)
	firm := private.join(s.publishers()).join(s.fromDocuments()).join(s.hidden()).join(s.awaitingErasure())
	if needsApproval {
		firm.join(s.awaitingApproval())
	}
	for _, e := range s.of("text.superseded.v1") {
		firm.join(s.reach(setOf(e.event.strs("texts")...)))
	}

	all, erased, released := s.embargoed().join(firm).join(screened), set{}, 0
	for _, e := range s.of("debate.released.v1") {
		released = e.position
	}
	first := map[string]string{} // of a chain of copies
	for _, e := range s.of("text.redacted.v1") {
		for _, id := range e.event.names("erased") {
			erased.add(id)
			duplicate := e.event.str("erased", id)
			if duplicate == "" {
				continue
			}
			if first[duplicate] = first[id]; first[id] == "" {
				first[duplicate] = id
			}
			isReleased := released > e.position && screened[first[duplicate]] && !firm[first[duplicate]]
			if all[id] && !isReleased {
				all.add(duplicate)
			}
		}
	}
	for id := range all.join(erased) {
		if s.kept[id] || s.texts[id] == nil {
			delete(all, id)
		}
	}
	return all
}

func (s *stream) outcomes() history {
	return s.of("ask.answered.v1", "ask.failed.v1", "reading.corrected.v1")
}

func (s *stream) publishers() set {
	found := set{}
	if !s.isPanel() {
		return found
	}
	for _, e := range s.of("web.feed-read.v1", "web.article-read.v1") {
		found.add(e.event.str("text"))
		for _, item := range e.event.list("items") {
			found.add(item.str("headline"), item.str("body"))
		}
	}
	cleared := s.latest("debate.published.v1").strs("cleared")
	for _, e := range s.outcomes() {
		if !oneOf(e.event.str("question", "step"), "pitch", "triage") {
			continue
		}
		texts, answer, parts := s.introduced(e, "by", "reason", "receipt"), e.event.str("answer"), set{}
		for _, text := range e.texts {
			if oneOf(answer, text.strs("sources")...) {
				parts.add(text.str("id"))
			}
		}
		if len(e.event.list("notes", "asides")) == 0 && len(parts) > 0 && len(parts.without(cleared...)) == 0 {
			texts.without(answer)
		}
		found.join(texts.without(cleared...))
	}
	return found
}

func (s *stream) fromDocuments() set {
	found, start := set{}, s.latest("evidence.started.v1")
	if added := s.latest("document.added.v1"); added != nil && !added.is("is_public") {
		found.add(added.str("text"))
	}
	if start.str("document") == "" || start.is("document_is_public") {
		return found
	}
	for _, e := range s.outcomes() {
		if questionOf(e).step != "speech" && start.str("protocol") != "expert" {
			continue
		}
		texts, reading := s.introduced(e, "by", "reason", "receipt", "public_answer"), e.event.at("reading")
		for _, passage := range reading.list("shown") {
			texts.without(passage.str("text"))
		}
		isBallot := reading.str("type") == "evidence-ballot.v1"
		if (isBallot || reading.str("type") == "evidence-speech.v1") && !reading.is("copies") {
			own, unused := posts{}, e.event.str("notes", "unused_keys")
			own.addReading(reading)
			texts.without(own["speech"]...).without(own["ballot"]...)
			if isBallot || len(e.event.names("notes")) == 0 {
				texts.without(e.event.str("answer"), unused)
			}
		}
		found.join(texts)
	}
	return found
}

func (s *stream) awaitingApproval() set {
	found := set{}
	if s.latest("solutions.groups-approved.v1") != nil {
		return found
	}
	for i, grouping := range s.of("solutions.grouping-opened.v1") {
		for _, e := range s.outcomes() {
			if q := questionOf(e); grouping.event.is("after_the_fact") && q.step == "group" && q.turn == i+1 {
				found.join(s.introduced(e, "by", "reason", "receipt"))
			}
		}
	}
	return found
}

func (s *stream) hidden() set {
	type place struct {
		target int
		post   string
	}
	inForce := map[place]*entry{}
	for _, e := range s.of("text.hidden.v1", "text.unhidden.v1") {
		here := place{e.event.num("target"), e.event.str("post")}
		if e.kind == "text.hidden.v1" {
			inForce[here] = e
			continue
		}
		for other := range inForce {
			if other == here || here.post == "" && other.target == here.target {
				delete(inForce, other)
			}
		}
	}
	found := set{}
	for _, hide := range inForce {
		found.join(s.covered(hide))
	}
	return found
}

func (s *stream) covered(hide *entry) set {
	found := set{}
	if hide.event.at("target") == nil {
		for _, e := range s.history {
			if !strings.HasPrefix(e.kind, "text.") {
				found.join(s.content(e))
			}
		}
		return found
	}
	target := s.byPosition[hide.event.num("target")]
	switch post := hide.event.str("post"); {
	case target == nil:
		return found
	case post != "":
		found.add(s.posts(target)[post]...)
	case strings.HasPrefix(target.kind, "text.") ||
		oneOf(target.kind, "entry.corrected.v1", "reading.corrected.v1", "batch.counted.v1"):
		found.add(target.event.str("reason"))
	default:
		for _, ids := range s.posts(target) {
			found.add(ids...)
		}
		found.join(s.content(target)).without(target.event.str("by"), target.event.str("receipt"))
	}
	found = s.reach(found)
	for _, e := range s.readingsOf(target) {
		for _, text := range e.texts {
			if e.position > hide.position && len(text.list("sources")) > 0 {
				found.add(text.str("id"))
			}
		}
	}
	return found
}

func (s *stream) awaitingErasure() set {
	found, erased := set{}, set{}
	for _, e := range s.of("text.redacted.v1") {
		erased.add(e.event.names("erased")...)
	}
	for _, begun := range s.of("text.erasure-begun.v1") {
		if erased[begun.event.str("request")] {
			continue
		}
		found.add(begun.event.strs("texts")...)
		for _, e := range s.history[begun.version:] {
			if !otherOperatorActs[e.kind] {
				found.join(s.content(e))
			}
		}
	}
	return found
}

func (s *stream) embargoed() set {
	found := set{}
	if !s.isUnderEmbargo() && (!s.isPanel() || s.latest("debate.published.v1") != nil) {
		return found
	}
	for _, e := range s.history {
		if holdsContent[e.kind] {
			found.join(s.introduced(e, "by", "reason", "receipt"))
		}
	}
	if s.isUnderEmbargo() {
		return found
	}
	return found.without(s.history[0].event.str("title"))
}
