package rules

const (
	// indexLength is how many new posts a turn's index lists.
	indexLength = 8
	// olderMessages is how many of the user's messages it carries from before those.
	olderMessages = 8
)

// Unread says which posts a participant's next turn opens with.
type Unread struct {
	// Cursor is the last post it has been shown. The index lists the posts past
	// After; those between the two are only counted.
	Cursor, After int64
	// Messages are the user's newest among the counted posts, to be shown
	// anyway. MoreMessages counts the user's others.
	Messages     []int64
	MoreMessages int
}

// Unread returns what name has not been shown.
func (s *State) Unread(name string) Unread {
	member := s.Members[name]
	unread := Unread{
		Cursor:       member.Cursor,
		After:        max(member.Cursor, s.Seq-indexLength),
		MoreMessages: s.UserTotal - member.UserSeen,
	}
	for _, seq := range s.UserPosts {
		if seq > unread.After {
			unread.MoreMessages--
		} else if seq > unread.Cursor {
			unread.Messages = appendKeeping(unread.Messages, seq, olderMessages)
		}
	}
	unread.MoreMessages -= len(unread.Messages)
	return unread
}
