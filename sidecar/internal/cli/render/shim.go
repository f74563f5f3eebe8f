package render

func Path(p string) string { return Exact(p) }
