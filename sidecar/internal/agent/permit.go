package agent

import "errors"

// Request is something that an agent wants to do. It has a Command or a Deed.
type Request struct {
	// Command is a shell command line, and Dir the folder that it starts in.
	Command string
	Dir     string
	// Deed names anything else in one line, such as "Write /etc/hosts". The
	// same deed must get the same name, because the user approves it by name.
	Deed string
}

// Ask decides a request: nil lets it go ahead, and an error's text is advice
// for the model. An adapter asks about every shell command, and about each
// permission request that its own policy does not cover. It asks once, and only
// when nothing else would refuse, because a yes may use up an approval.
func (t Turn) Ask(request Request) error {
	switch {
	case t.HasPosted():
		return errors.New("not run: your post was delivered and ended your turn, so stop now")
	case t.Permit == nil:
		return errors.New("not run: this turn may run nothing")
	}
	return t.Permit(request)
}
