// Package rpc is AutoDev as a language server: JSON-RPC handlers for all that
// control offers, and help in the files of .autodev/. It holds no logic of the
// run, and knows nothing of how one is stored.
package rpc

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"
	"sync"

	"go.lsp.dev/jsonrpc2"
	lsp "go.lsp.dev/protocol"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/scripted"
)

// Server is what every connection shares.
type Server struct {
	// Dir is the folder of a request that names none, until a client names its own.
	Dir     string
	Version string
	Open    func(dir string) (*control.Run, error)
	NewDemo func(context.Context) (*scripted.Demo, error)
	// SkipInitialize serves a client that is not a language client.
	SkipInitialize bool
}

// session is one connection.
type session struct {
	Server
	conn     jsonrpc2.Conn
	handlers map[string]handler
	// life ends with the connection. Work that outlasts its request runs in tasks.
	life  context.Context
	end   context.CancelCauseFunc
	tasks sync.WaitGroup
	// cancels holds the context.CancelFunc of each request under way, by its id.
	cancels sync.Map

	// Only handlers that run in order touch these.
	phase         phase
	subscriptions map[protocol.Subscription]func()
	watchedTeams  map[string]*watchedTeam

	mu              sync.Mutex
	roots           []string
	documents       map[string]document
	refreshesLenses bool

	demo demoSlot
}

// handler answers one method. A request runs beside later ones unless it is inOrder.
type handler struct {
	answer  func(ctx context.Context, params []byte) (any, error)
	inOrder bool
}

// Serve answers one client until it exits or hangs up, or ctx ends. Runs go on without it.
func (srv Server) Serve(ctx context.Context, stream jsonrpc2.Stream) error {
	s := &session{
		Server: srv, handlers: map[string]handler{}, documents: map[string]document{},
		subscriptions: map[protocol.Subscription]func(){}, watchedTeams: map[string]*watchedTeam{},
	}
	if srv.SkipInitialize {
		s.phase = serving
	}
	s.life, s.end = context.WithCancelCause(ctx)
	s.conn = jsonrpc2.NewConn(endingStream{stream, s.end}, jsonrpc2.WithCodec(codec{}))
	s.addLifecycle()
	s.addDocuments()
	s.addMethods()
	s.conn.Go(s.life, s.receive)

	<-s.life.Done()
	_ = stream.Close() // first, so that no handler waits on a client that has stopped reading
	_ = s.conn.Close()
	s.tasks.Wait()
	err := s.demo.end(ctx)
	if cause := context.Cause(s.life); errors.Is(cause, errNoShutdown) || errors.Is(cause, errUnreadable) {
		return errors.Join(cause, err)
	}
	return err
}

// receive keeps a notification's error from the connection, which would close on it.
func (s *session) receive(ctx context.Context, request *jsonrpc2.Request) (any, error) {
	result, err := s.dispatch(ctx, request)
	if request.IsCall() {
		return result, err
	}
	if err != nil && !errors.Is(err, jsonrpc2.ErrMethodNotFound) {
		slog.Warn("cannot handle a notification", "method", request.Method(), "error", err)
	}
	return nil, nil
}

func (s *session) dispatch(borrowed context.Context, request *jsonrpc2.Request) (result any, err error) {
	if err := s.phase.admits(request.Method()); err != nil {
		return nil, err
	}
	h, known := s.handlers[request.Method()]
	if !known {
		return nil, jsonrpc2.Errorf(jsonrpc2.MethodNotFound, "AutoDev %s has no method %.100q; %s lists them", s.Version, request.Method(), protocol.MethodInfo)
	}
	// The library reuses its context once the handler returns, and one derived
	// from it then panics. That rules out the library's own CancelHandler too.
	ctx, cancel := context.WithCancel(s.life)
	defer cancel()
	if request.IsCall() && !h.inOrder {
		id := fmt.Sprint(request.ID())
		s.cancels.Store(id, cancel)
		defer s.cancels.Delete(id)
		jsonrpc2.Async(borrowed)
	}
	defer func() {
		if fault := recover(); fault != nil {
			slog.Error("a handler panicked", "fault", fault, "stack", string(debug.Stack()))
			result, err = nil, jsonrpc2.Errorf(jsonrpc2.InternalError, "AutoDev has a bug: %v", fault)
		}
	}()
	if result, err = h.answer(ctx, request.Params()); err != nil {
		return nil, failure(result, err)
	}
	return result, nil
}

// failure gives an error the words that the CLI would print, and a kind.
func failure(result any, err error) error {
	if _, coded := errors.AsType[*jsonrpc2.Error](err); coded {
		return err
	}
	if errors.Is(err, context.Canceled) {
		return lsp.ErrRequestCancelled
	}
	data := protocol.ErrorData{Kind: control.KindOf(err)}
	if receipt, ok := result.(protocol.Receipt); ok && receipt.Request.ID != "" {
		data.Receipt = &receipt
	}
	// A file name that is not UTF-8 would make the whole message unreadable.
	failed := jsonrpc2.NewError(jsonrpc2.Code(lsp.LSPErrorCodesRequestFailed), strings.ToValidUTF8(err.Error(), "\uFFFD"))
	failed.Data, _ = lsp.Marshal(data) // it holds nothing that cannot be encoded
	return failed
}
