package power

func inhibitors(string) [][]string { return [][]string{{"caffeinate", "-i"}} }

func suspender() []string { return []string{"pmset", "sleepnow"} }
