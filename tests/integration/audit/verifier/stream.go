package main

import (
	"strconv"
	"strings"
)

// A stream gives the terms in which texts.md states what is withheld.
type stream struct {
	history
	byPosition map[int]*entry
	texts      map[string]*node
	kept       set
	readings   map[int]*history    // by the position of any of them
	up, down   map[string][]string // one step of Up and of Down
}

func newStream(entries history) *stream {
	s := &stream{
		entries, map[int]*entry{}, map[string]*node{}, set{}, map[int]*history{},
		map[string][]string{}, map[string][]string{},
	}
	for _, e := range entries {
		s.byPosition[e.position] = e
		for _, text := range e.texts {
			id := text.str("id")
			s.texts[id], s.up[id] = text, text.strs("sources")
			for _, source := range text.strs("sources") {
				s.down[source] = append(s.down[source], id)
			}
			if text.str("kind") == "parts" || id == e.event.str("method", "prompts") {
				s.kept.add(id)
			}
		}
		if e.kind == "ask.answered.v1" {
			s.readings[e.position] = &history{e}
		} else if readings := s.readings[e.event.num("target")]; readings != nil && e.kind == "reading.corrected.v1" {
			*readings = append(*readings, e)
			s.readings[e.position] = readings
			answer := (*readings)[0].event.str("answer")
			s.up[answer] = append(s.up[answer], e.event.str("given"))
		}
	}
	return s
}

func (s *stream) isPanel() bool { return s.history[0].kind == "panel.started.v1" }

func (s *stream) readingsOf(e *entry) history {
	if readings := s.readings[e.position]; readings != nil {
		return *readings
	}
	return nil
}

// introduced returns an entry's texts, but for kept ones and those in these fields of its event.
func (s *stream) introduced(e *entry, except ...string) set {
	ids := set{}
	for _, text := range e.texts {
		if id := text.str("id"); !s.kept[id] {
			ids.add(id)
		}
	}
	for _, field := range except {
		ids.without(e.event.str(field))
	}
	return ids
}

func (s *stream) content(e *entry) set { return s.introduced(e, "by") }

func (s *stream) fields(e *entry) map[string]string {
	fields, own := map[string]string{}, s.introduced(e)
	for _, name := range e.event.names() {
		if id := e.event.str(name); own[id] {
			fields[name] = id
		}
	}
	return fields
}

func (s *stream) closure(from set, steps map[string][]string) set {
	found := set{}
	var visit func(id string)
	visit = func(id string) {
		if !found[id] && s.texts[id] != nil {
			found.add(id)
			for _, next := range steps[id] {
				visit(next)
			}
		}
	}
	for id := range from {
		visit(id)
	}
	return found
}

func (s *stream) quoting(quoted set) set {
	found, said := set{}, false
	for _, e := range s.history {
		isNote := s.isPanel() && e.event.str("question", "step") == "note" &&
			oneOf(e.kind, "ask.answered.v1", "ask.failed.v1")
		repeats, fields := said && isNote, set{}
		if repeats {
			for _, id := range s.fields(e) {
				fields.add(id)
			}
		}
		for _, text := range e.texts {
			id := text.str("id")
			mayRepeat := (fields[id] || text.str("kind") == "json") &&
				id != e.event.str("receipt") && !text.is("private")
			if quoted.hasAny(text.strs("quotes")) || repeats && mayRepeat {
				found.add(id)
			}
			said = said || quoted[id] && !strings.HasPrefix(e.kind, "web.")
		}
	}
	return found
}

func (s *stream) reach(from set) set {
	down := s.closure(from, s.down)
	return s.closure(s.quoting(down).join(from), s.up).join(down)
}

type posts map[string][]string

func (p posts) add(name string, ids ...string) { p[name] = append(p[name], ids...) }

func (s *stream) posts(e *entry) posts {
	p := posts{}
	for name, id := range s.fields(e) {
		if e.kind != "ask.answered.v1" || !oneOf(name, "answer", "public_answer", "reasoning") {
			p.add(name, id)
		}
	}
	for _, each := range s.readingsOf(e) {
		p.addReading(each.event.at("reading"))
	}
	if e.kind == "solutions.answer-imported.v1" {
		p.addReading(e.event.at("reading"))
	}
	if e.version == 1 {
		for _, edit := range s.of("issue.edited.v1", "post.edited.v1", "suggestion.edited.v1", "author.renamed.v1") {
			for name, id := range s.fields(edit) {
				p.add(name, id)
			}
		}
	}
	return p
}

func (p posts) addReading(r *node) {
	switch r.str("type") {
	case "solution.v1":
		p.add("solution", r.str("title"))
		p.add("solution", r.strs("fields")...)
		p.add("solution", r.strs("sources")...)
	case "critique.v1":
		for _, name := range r.names("choices") {
			p.add(name, r.str("choices", name, "why"))
		}
	case "replies.v1":
		for _, reply := range r.list("replies") {
			p.add(strconv.Itoa(reply.num("criticism")), reply.str("text"))
		}
	case "groups.v1":
		for _, group := range r.list("groups") {
			p.add("groups", group.str("name"))
		}
	case "speech.v1", "panel-turn.v1":
		p.add("speech", r.str("text"))
	case "evidence-speech.v1":
		p.add("speech", r.str("text"))
		for _, part := range append(r.list("shown"), r.list("quotes")...) {
			p.add("speech", part.str("text"))
		}
	case "ballot.v1", "evidence-ballot.v1":
		p.add("ballot", r.str("reasoning"))
	case "panel-question.v1":
		p.add("question", r.str("question"))
	case "panel-note.v1":
		for _, item := range r.list("items") {
			name := strconv.Itoa(item.num("number"))
			p.add(name, item.str("point"))
			for _, quotation := range item.list("quotations") {
				p.add(name, quotation.str("text"))
			}
		}
	case "desk-pitch.v1":
		p.add("question", r.str("question"))
		p.add("briefing", r.str("story", "briefing"))
		p.add("sources", r.strs("story", "sources")...)
		p.add("opener", r.str("story", "opener", "text"), r.str("story", "opener", "speaker"))
	}
}
