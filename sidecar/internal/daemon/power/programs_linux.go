package power

// inhibitors asks for each lock apart: logind grants idle to anyone, but
// sleep, which desktops heed, only to a local session.
func inhibitors(why string) [][]string {
	return [][]string{
		{"systemd-inhibit", "--what=idle", "--who=AutoDev", "--why=" + why},
		{"systemd-inhibit", "--what=sleep", "--who=AutoDev", "--why=" + why},
	}
}

func suspender() []string { return []string{"systemctl", "suspend"} }
