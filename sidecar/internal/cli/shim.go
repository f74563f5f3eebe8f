package cli

func (a *app) saySection(t string, l []string) { a.sayList(t, l) }
