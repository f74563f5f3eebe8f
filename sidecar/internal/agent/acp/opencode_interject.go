package acp

import (
	"fmt"
	"os"
	"path/filepath"

	"autodev/sidecar/internal/agent"
)

// Listens is for agent.Listens. ACP has no way to add to a prompt, and Gemini CLI runs no tool hooks under it.
func (p Provider) Listens() bool { return p.hasPlugin }

// relayInterjections leaves each in a numbered file beside the plugin, until the agent is gone.
func (c *conversation) relayInterjections(scratch string) {
	for number := 0; ; number++ {
		select {
		case <-c.life.Done():
			return
		case interjection := <-c.Interjections:
			c.change(func() { c.interjected = append(c.interjected, interjection) })
			path := filepath.Join(scratch, fmt.Sprint("interjection-", number))
			if os.WriteFile(path+".part", []byte(interjection.Text), 0o600) != nil || os.Rename(path+".part", path) != nil {
				return // Messages then wait for the next turn.
			}
		}
	}
}

// overhearTaken reads the plugin's report that the model has been sent an interjection.
func (c *conversation) overhearTaken(line []byte) {
	var number int
	var taken agent.Interjection
	if pluginReport(line, "taken", &number) {
		c.change(func() {
			if number >= 0 && number < len(c.interjected) {
				taken = c.interjected[number]
			}
		})
	}
	agent.Acknowledge(taken)
}
