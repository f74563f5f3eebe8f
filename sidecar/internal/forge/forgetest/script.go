package forgetest

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"
)

type repository struct {
	name, parent string
	// rights are by login. Anyone else reads.
	rights map[string]string
	items  map[int]*Item
}

// Item is an issue, or with a Branch, a pull request.
type Item struct {
	Number             int
	Title, Body, Label string
	From, Branch, Base string
	Draft              bool
	// Author is User if it is empty.
	Author string
	// State is "open", "closed" or "merged".
	State string
	Notes []Note

	// mergeable is of the two commits in judged.
	judged    string
	mergeable bool
}

// Note is what someone says. Its Kind is "comment", "line", or the state of a review, such as "APPROVED".
type Note struct {
	Kind, Login, Body string
	// ReplyTo and Review are a line comment's.
	ID, ReplyTo, Review int
}

type job struct {
	id                            int
	commit, name, conclusion, log string
}

func (s *Server) nextID() int {
	s.lastID++
	return s.lastID
}

func timeOf(id int) string { return time.Unix(int64(1e9+id), 0).UTC().Format(time.RFC3339) }

// Create makes an empty repository that refuses forced pushes. The User can push to it only if they own it.
// A fork has its parent's objects, as on GitHub.
func (s *Server) Create(repo, parent string) {
	defer s.lock()()
	s.repos[repo] = &repository{name: repo, parent: parent, rights: map[string]string{}, items: map[int]*Item{}}
	files := map[string]string{"HEAD": "ref: refs/heads/main\n", "refs/heads/.keep.lock": "", "objects/info/packs": "",
		"config": "[core]\nbare = true\n[receive]\ndenyNonFastForwards = true\nautogc = false\n"}
	if parent != "" {
		files["objects/info/alternates"] = filepath.Join(s.Dir(parent), "objects")
	}
	for name, content := range files {
		path := filepath.Join(s.Dir(repo), name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			s.t.Fatal(err)
		}
	}
}

// Grant makes someone a collaborator, who may "read" or "write".
func (s *Server) Grant(repo, login, right string) {
	defer s.lock()()
	s.repos[repo].rights[login] = right
}

// File adds an issue.
func (s *Server) File(repo string, issue Item) {
	defer s.lock()()
	issue.State = cmp.Or(issue.State, "open")
	s.repos[repo].items[issue.Number] = &issue
}

// Say adds a note, and gives its id.
func (s *Server) Say(repo string, number int, note Note) int {
	defer s.lock()()
	return s.say(s.repos[repo].items[number], note).ID
}

func (s *Server) say(item *Item, note Note) Note {
	note.ID = s.nextID()
	item.Notes = append(item.Notes, note)
	return note
}

// End has a pull request "closed" or "merged". It moves no branch.
func (s *Server) End(repo string, number int, state string) {
	defer s.lock()()
	s.repos[repo].items[number].State = state
}

// Item gives a copy of one, which is zero if there is none.
func (s *Server) Item(repo string, number int) Item {
	defer s.lock()()
	return *cmp.Or(s.repos[repo].items[number], &Item{})
}

// Report gives a commit a job's result, in place of any of that name. With no conclusion, it still runs.
// A name with a slash is that of a status.
func (s *Server) Report(commit, name, conclusion, log string) {
	defer s.lock()()
	s.report(job{commit: commit, name: name, conclusion: conclusion, log: log})
}

func (s *Server) report(j job) {
	j.id = s.nextID()
	s.jobs = append(slices.DeleteFunc(s.jobs, func(old *job) bool { return old.commit == j.commit && old.name == j.name }), &j)
}
