package protocol

// Subscription names a stream of updates.
type Subscription struct {
	Target
	// ID tells apart several subscriptions to one root.
	ID string `json:"id,omitzero"`
}

// SubscribeParams says where updates begin.
type SubscribeParams struct {
	Subscription
	// PostsAfter and EventsAfter are the last seqs that the client has. Where one
	// is absent, updates begin with the newest 100. Run says which run they belong to;
	// a subscription follows the current one, unless Run is an added one or Stay is set.
	PostsAfter  *int64 `json:"postsAfter,omitzero"`
	EventsAfter *int64 `json:"eventsAfter,omitzero"`
	// Lane names a task, to follow its lane in place of the run.
	Lane string `json:"lane,omitzero"`
	// Stay keeps to Run even if that is archived.
	Stay bool `json:"stay,omitzero"`
	// ViewOnly leaves out posts and events.
	ViewOnly bool `json:"viewOnly,omitzero"`
}

// Update is what is new since the last one.
type Update struct {
	// Subscription is as the client wrote it.
	Subscription
	// First marks a subscription's first update. Any between asking and this one
	// are from the subscription that it replaces.
	First bool `json:"first,omitzero"`
	// Reset means that another run has taken this one's place: drop the posts and
	// events held, then apply these, which begin with the newest 100.
	Reset bool `json:"reset,omitzero"`
	// View is set in the first update, and whenever it has changed.
	View *RunView `json:"view,omitzero"`
	// Display comes with View, or in its place beside an Error.
	Display *Display `json:"display,omitzero"`
	// Posts and Events go on from the last update's, oldest first.
	Posts  []Post  `json:"posts"`
	Events []Event `json:"events"`
	// Error says why the run cannot be read. It stands until an update without it.
	Error string `json:"error,omitzero"`
}

// PageParams asks for the records between two seqs: the oldest of them if After
// is given, else the newest.
type PageParams struct {
	Target
	// Lane names a task, to read its lane in place of the run.
	Lane   string `json:"lane,omitzero"`
	After  *int64 `json:"after,omitzero"`
	Before *int64 `json:"before,omitzero"`
	// Limit is 100 if absent, and at most MaxPage. A page of long records holds fewer.
	Limit int `json:"limit,omitzero"`
}

// PostPage is part of the thread, oldest first.
type PostPage struct {
	Posts []Post `json:"posts"`
	// Last is the seq of the thread's newest post. Seqs count from 1, with no gaps.
	Last int64 `json:"last"`
}

// EventPage is part of the feed, oldest first. The oldest events may have been dropped.
type EventPage struct {
	Events []Event `json:"events"`
	// Last is the seq of the feed's newest event.
	Last int64 `json:"last"`
}

// Task is the lane's, or empty for the run.
func (p PageParams) Task() string { return p.Lane }
