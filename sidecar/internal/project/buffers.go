package project

import (
	"errors"
	"path/filepath"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/project/config"
	"autodev/sidecar/internal/text"
)

// TeamFile splits the path of a goal, config or participant into the folder
// that holds .autodev/, and its path in there.
func TeamFile(file string) (root, name string, ok bool) {
	dir, name := filepath.Dir(file), filepath.Base(file)
	ok = name == GoalFile || name == ConfigFile
	if filepath.Base(dir) == participantsDir {
		ok = isParticipantFile(name)
		dir, name = filepath.Dir(dir), participantsDir+"/"+name
	}
	return filepath.Dir(dir), name, ok && filepath.Base(dir) == Folder
}

// AsRead gives an editor's text the form that it has in Files.
func AsRead(typed string) string { return text.Normalize(typed) }

// Vet lists what would be wrong with the team if buffers were saved. If it would parse, that is what mistakesOf finds.
func (p Project) Vet(buffers Files, mistakesOf func(protocol.Team) []config.Mistake) []*config.Problem {
	files := Files{}
	var errs []error
	participants, _ := p.ParticipantFiles() // a fault of the folder has no place in any file
	for _, name := range append(participants, ConfigFile) {
		files[name], _ = p.ReadText(name) // nor has that of a file that is not open
	}
	for name, text := range buffers {
		if size, limit := int64(len(text)), sizeLimit(name); size > limit {
			errs = append(errs, TooLarge(name, size, limit))
			delete(files, name)
			continue
		}
		files[name], errs = text, append(errs, requireUTF8(name, text))
	}
	team, err := Parse(files)
	if err == nil {
		for _, mistake := range mistakesOf(team) {
			errs = append(errs, files.Place(mistake))
		}
	}
	return config.Problems(errors.Join(append(errs, err)...))
}
