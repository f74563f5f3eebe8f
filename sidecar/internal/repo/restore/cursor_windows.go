package restore

// move renames a path in the cursor's folder to one in the folder of another.
func (c *cursor) move(name string, _ *cursor, newName string) error {
	return c.root.Rename(name, newName)
}
