package alert

// toast takes its words from variables, as text nodes. Windows shows toasts only
// from a registered program, so it goes by PowerShell's own id.
const toast = `$ErrorActionPreference = 'Stop';` +
	`$toasts = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime];` +
	`$xml = $toasts::GetTemplateContent('ToastText02');` +
	`$lines = $xml.GetElementsByTagName('text');` +
	`$null = $lines.Item(0).AppendChild($xml.CreateTextNode($env:AUTODEV_TITLE));` +
	`$null = $lines.Item(1).AppendChild($xml.CreateTextNode($env:AUTODEV_TEXT));` +
	`$toasts::CreateToastNotifier('{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe')` +
	`.Show([Windows.UI.Notifications.ToastNotification]::new($xml))`

func hasDesktop() bool { return true }

func desktopProgram(_, _ string) []string {
	return []string{"powershell", "-NoProfile", "-NonInteractive", "-Command", toast}
}
