// Package mockmodel is a scripted model on loopback, for real agent CLIs to talk to.
// One script serves every vendor's wire format. Only tests import it.
package mockmodel

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

// Server is a running scripted model.
type Server struct {
	// URL has no path: the routes are /v1/messages and so on.
	URL string

	t      testing.TB
	script func(Request) Reply
	ids    atomic.Int64

	// limits holds each account's Limits, and readings counts the requests for them.
	limits   sync.Map
	readings atomic.Int64

	mu       sync.Mutex
	requests []Request
}

// dialect is one vendor's wire format.
type dialect interface {
	parse(body []byte) (Request, error)
	// stream writes a successful reply. newID gives a fresh id with a prefix.
	stream(w io.Writer, request Request, reply Reply, newID func(prefix string) string)
	// failureBody is the JSON body of an HTTP failure.
	failureBody(failure Failure) any
}

// Start serves script until the test ends. Calls to script never overlap.
func Start(t testing.TB, script func(Request) Reply) *Server {
	t.Helper()
	s := &Server{t: t, script: script}
	routes := http.NewServeMux()
	routes.Handle("POST /v1/messages", s.handler(anthropic{}))
	routes.Handle("POST /v1/responses", s.handler(responses{}))
	routes.HandleFunc("GET /backend-api/wham/usage", s.serveLimits)
	routes.HandleFunc("POST /oauth/token", refuseRenewal)
	routes.Handle("POST /opencode/v1/messages", s.handler(opencode{}))
	routes.HandleFunc("POST /v1beta/models/{call}", s.serveGemini)
	server := httptest.NewServer(asProxy(t, routes))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL
	return s
}

// Sequence is a script that gives the replies in order, and then plain text.
func Sequence(replies ...Reply) func(Request) Reply {
	return func(Request) Reply {
		if len(replies) == 0 {
			return Reply{Text: "The script has ended."}
		}
		next := replies[0]
		replies = replies[1:]
		return next
	}
}

// Requests returns all that the model has been sent, oldest first.
// A script may not call it.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) handler(vendor dialect) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // The client has left.
		}
		request, err := vendor.parse(body)
		if err != nil {
			s.t.Errorf("mockmodel: %s: %v", r.URL.Path, err)
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		request.Raw, request.Account = body, accountOf(r)
		reply := s.answer(request)
		reply.Limits.setHeaders(w.Header(), request.Vendor, reply.Failure != nil)
		maps.Copy(w.Header(), reply.Header)
		switch {
		case reply.Hang:
			<-r.Context().Done()
		case reply.Failure != nil && reply.Failure.Status == http.StatusOK:
			w.Header().Set("Content-Type", "text/event-stream")
			sendEvent(w, "response.failed", object{"response": vendor.failureBody(*reply.Failure)})
		case reply.Failure != nil:
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(reply.Failure.Status)
			_, _ = w.Write(encode(vendor.failureBody(*reply.Failure)))
		default:
			w.Header().Set("Content-Type", "text/event-stream")
			vendor.stream(w, request, reply, s.newID)
		}
	}
}

func (s *Server) answer(request Request) Reply {
	if request.aside {
		return Reply{Text: "A scripted title"}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, request)
	return s.script(request)
}

func (s *Server) newID(prefix string) string {
	return fmt.Sprintf("%s_%06d", prefix, s.ids.Add(1))
}

// object is a JSON object.
type object = map[string]any

// sendEvent writes one server-sent event, whose name is also its "type" field.
func sendEvent(w io.Writer, name string, fields object) {
	fields["type"] = name
	_, _ = fmt.Fprintf(w, "event: %s\ndata: %s\n\n", name, encode(fields))
}

func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("mockmodel: the script's reply is not JSON: %v", err))
	}
	return data
}
