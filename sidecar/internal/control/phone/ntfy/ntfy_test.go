package ntfy

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
)

func TestAMessageThatComesAsTheStreamOpensIsHeard(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("poll") {
			fmt.Fprintln(w, `{"event": "message", "message": "missed"}`)
			return
		}
		for _, event := range []string{`"open"`, `"keepalive"`, `"message", "message": "later"`, `"keepalive"`} {
			fmt.Fprintf(w, "{\"event\": %s}\n", event)
		}
	}))
	defer server.Close()
	var heard []string
	err := Client{Server: server.URL}.Stream(t.Context(), "topic", func(text string) { heard = append(heard, text) })
	if !slices.Equal(heard, []string{"missed", "later"}) || err == nil {
		t.Errorf("it heard %q, and ended with %v", heard, err)
	}
}
