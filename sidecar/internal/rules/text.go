package rules

import (
	"errors"
	"fmt"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// CheckText refuses what cannot be the text of a post.
func CheckText(text string) error {
	if strings.TrimSpace(text) == "" {
		return errors.New("the text is empty")
	}
	return checkSize("text", text)
}

func checkSize(field, text string) error {
	if len(text) > protocol.MaxPostBytes {
		return fmt.Errorf("the %s is %d bytes, over the limit of %s; put long material in a file and name the file",
			field, len(text), words.Size(protocol.MaxPostBytes))
	}
	return nil
}

func systemPost(text string) protocol.Post {
	return protocol.Post{From: protocol.System, Kind: protocol.Say, Text: text}
}
