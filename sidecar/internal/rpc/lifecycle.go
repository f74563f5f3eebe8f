package rpc

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/jsonrpc2"
	lsp "go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
)

var errNoShutdown = errors.New("the client sent exit before shutdown")

// phase is where a connection is in the life that the Language Server Protocol gives it.
type phase int

const (
	starting phase = iota
	serving
	shutDown
)

func (p phase) admits(method string) error {
	switch {
	case method == lsp.MethodExit:
	case p == starting && method != lsp.MethodInitialize:
		return jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "send initialize first")
	case p == serving && method == lsp.MethodInitialize:
		return jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server is initialized already")
	case p == shutDown:
		return jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server has shut down; send exit")
	}
	return nil
}

func (s *session) addLifecycle() {
	s.handlers[lsp.MethodInitialize] = handler{inOrder: true, answer: decoding(s.initialize)}
	inOrder(s, lsp.MethodWorkspaceDidChangeWorkspaceFolders, func(params lsp.DidChangeWorkspaceFoldersParams) error {
		s.changeRoots(params.Event.Added, params.Event.Removed)
		return nil
	})
	inOrder(s, lsp.MethodCancelRequest, func(params lsp.CancelParams) error {
		if cancel, ok := s.cancels.Load(fmt.Sprint(params.ID)); ok {
			cancel.(context.CancelFunc)()
		}
		return nil
	})
	inOrder(s, lsp.MethodShutdown, func(protocol.Empty) error {
		s.phase = shutDown
		for key := range s.subscriptions {
			s.unsubscribe(key)
		}
		return nil
	})
	inOrder(s, lsp.MethodExit, func(protocol.Empty) error {
		if s.phase != shutDown {
			s.end(errNoShutdown)
		}
		s.end(nil)
		return nil
	})
}

func (s *session) initialize(_ context.Context, params lsp.InitializeParams) (lsp.InitializeResult, error) {
	s.phase = serving
	folders, _ := params.WorkspaceFolders.Get()
	if root := params.RootURI; len(folders) == 0 && root != nil { //nolint:staticcheck,nolintlint // Simple clients send nothing else.
		folders = []lsp.WorkspaceFolder{{URI: *root}}
	}
	s.changeRoots(folders, nil)
	if workspace := params.Capabilities.Workspace; workspace != nil && workspace.CodeLens != nil && workspace.CodeLens.RefreshSupport != nil {
		s.refreshesLenses = *workspace.CodeLens.RefreshSupport
	}
	experimental, err := lsp.Marshal(map[string]protocol.ServerInfo{"autodev": s.info()})
	return lsp.InitializeResult{
		ServerInfo: lsp.ServerInfo{Name: "autodev", Version: lsp.NewOptional(s.Version)},
		Capabilities: lsp.ServerCapabilities{
			TextDocumentSync:       &lsp.TextDocumentSyncOptions{OpenClose: new(true), Change: new(lsp.TextDocumentSyncKindFull)},
			CompletionProvider:     &lsp.CompletionOptions{TriggerCharacters: []string{`"`, ":", " "}},
			CodeLensProvider:       &lsp.CodeLensOptions{},
			ExecuteCommandProvider: lsp.ExecuteCommandOptions{Commands: []string{commandStart, commandConfirm}},
			Workspace: &lsp.WorkspaceOptions{
				WorkspaceFolders: &lsp.WorkspaceFoldersServerCapabilities{Supported: new(true), ChangeNotifications: lsp.Boolean(true)},
			},
			Experimental: experimental,
		},
	}, err
}

func (s *session) info() protocol.ServerInfo {
	methods := slices.DeleteFunc(slices.Sorted(maps.Keys(s.handlers)), func(name string) bool { return !strings.HasPrefix(name, "autodev/") })
	return protocol.ServerInfo{Protocol: protocol.RPCVersion, Version: s.Version, Methods: methods, Roots: s.folders()}
}

func (s *session) changeRoots(added, removed []lsp.WorkspaceFolder) {
	for _, folder := range removed {
		for key := range s.subscriptions {
			if dir, _ := s.locate(key.Root); dir == folder.URI.FsPath() {
				s.unsubscribe(key)
			}
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, folder := range removed {
		s.roots = slices.DeleteFunc(s.roots, func(root string) bool { return root == folder.URI.FsPath() })
	}
	for _, folder := range added {
		if folder.URI.IsFile() {
			s.roots = append(s.roots, folder.URI.FsPath())
		}
	}
}

// folders is never empty.
func (s *session) folders() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.roots) == 0 {
		return []string{s.Dir}
	}
	return slices.Clone(s.roots)
}

// locate returns the folder that a request's root names.
func (s *session) locate(root string) (string, error) {
	if root == "" {
		return s.folders()[0], nil
	}
	if filepath.IsAbs(root) {
		return filepath.Clean(root), nil
	}
	if parsed, err := uri.ParseStrict(root); err == nil && parsed.IsFile() {
		return parsed.FsPath(), nil
	}
	return "", jsonrpc2.Errorf(jsonrpc2.InvalidParams, "root must be an absolute path or a file: URI, not %.200q", root)
}

func (s *session) open(root string) (*control.Run, error) {
	dir, err := s.locate(root)
	if err != nil {
		return nil, err
	}
	if run := s.demo.runAt(dir); run != nil {
		return run, nil
	}
	return s.Open(dir)
}
