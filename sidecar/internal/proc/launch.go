package proc

import (
	"encoding/json"
	"os/exec"
)

// Launch starts cmd detached. greeted gets the one line of JSON by which it says that it has
// started, or the zero value if it ends with none. Then exited gets the outcome of cmd.Wait.
func Launch[Greeting any](cmd *exec.Cmd) (greeted <-chan Greeting, exited <-chan error, err error) {
	Detach(cmd)
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, nil, err
	}
	greetings, exits := make(chan Greeting, 1), make(chan error, 1)
	go func() {
		var greeting Greeting
		_ = json.NewDecoder(stdout).Decode(&greeting)
		greetings <- greeting
		exits <- cmd.Wait()
	}()
	return greetings, exits, nil
}
