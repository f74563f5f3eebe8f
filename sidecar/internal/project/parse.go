package project

import (
	"errors"
	"path"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/project/config"
)

// Parse turns files into a team. Its error joins every Problem that it finds.
// An empty goal is not one: the caller may be about to ask for it.
func Parse(files Files) (protocol.Team, error) {
	team := protocol.Team{Goal: strings.TrimSpace(files[GoalFile])}
	var problems []error
	var names []string
	fileOf := map[string]string{}
	for _, file := range files.names() {
		if !strings.HasPrefix(file, participantsDir+"/") {
			continue
		}
		participant, found := config.ParseParticipant(path.Join(Folder, file), files[file])
		problems = append(problems, found[:min(len(found), config.MaxProblems)]...)
		if other, taken := fileOf[participant.Name]; taken {
			problems = append(problems, problemf(file, 0, "%s is also named %q, as letter case does not count; rename one", other, participant.Name))
			continue
		}
		if leader, led := team.Leader(); led && participant.Lead {
			problems = append(problems, problemf(file, 0, "%s has `lead: true` too, and a swarm has one lead; remove it from one of them (`succession` in config.json says who leads next)", fileOf[leader.Name]))
		}
		fileOf[participant.Name] = file
		names = append(names, participant.Name)
		team.Participants = append(team.Participants, participant)
	}
	if len(names) == 0 {
		problems = append(problems, problemf(participantsDir, 0, "there are no participants; run `autodev init`"))
	}
	slices.SortFunc(team.Participants, func(a, b protocol.Participant) int { return strings.Compare(a.Name, b.Name) })

	var found []error
	team.Config, found = config.Parse(configPath, files[ConfigFile], names)
	if err := errors.Join(append(problems, found...)...); err != nil {
		return protocol.Team{}, err
	}
	return team, nil
}

// Place finds the file and line of a mistake in the team that the files hold.
func (f Files) Place(mistake config.Mistake) *config.Problem {
	file := ConfigFile
	for name := range f {
		if strings.HasPrefix(name, participantsDir+"/") && config.ParticipantName(name) == mistake.Participant {
			file = name
		}
	}
	return mistake.In(path.Join(Folder, file), f[file])
}
