package view

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/skip2/go-qrcode"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// The words of pairing.
const (
	PairTitle  = "AutoDev: pairing"
	PairTest   = "This is how a run will reach you. Press " + PairButton + " to finish."
	PairButton = "Pair this phone"
	// MayApprove is the choice that a pairing is made with. It is off unless the user turns it on.
	MayApprove = "Let this phone approve gates, and not only deny them"
	Unpaired   = "No phone is paired now, and the buttons that it was sent do nothing."
)

// Why a gate comes to the phone with no Approve.
const (
	PhoneOnlyDenies  = "This phone may only deny."
	PhoneGateMasked  = "A secret in it is withheld, so it cannot be approved from here."
	PhoneGateTooLong = "It is too long to show whole, so it cannot be approved from here."
)

// phoneReasonChars is how much of an agent's reason for a gate is sent.
const phoneReasonChars = 1000

func phoneAction(offered bool) protocol.Action {
	return sending(protocol.MethodPhone, protocol.Target{}, protocol.Action{
		Name: "phone", Label: "Pair or unpair a phone…", Icon: "device-mobile", Previews: true, Place: when(offered, protocol.PlaceHeader),
	})
}

// Phone is the screen that pairs a phone, or unpairs the one that there is.
func Phone(phone protocol.PhoneView) protocol.Screen {
	if phone.Phone == nil {
		return Pair(phone, "")
	}
	return protocol.Screen{
		Question: "Unpair the phone?", Sections: sections(section("", PhoneFacts(*phone.Phone)...)),
		Accept: new(sending(protocol.MethodUnpairPhone, protocol.Target{}, protocol.Action{Name: "unpairPhone", Label: "Unpair", Done: Unpaired})),
	}
}

// Pair says what pairing would mean. server is empty while the user can still choose it.
func Pair(phone protocol.PhoneView, server string) protocol.Screen {
	return protocol.Screen{
		Question: "Pair a phone" + when(server != "", " through "+server) + "?",
		Sections: sections(
			section("", plain("Alerts from all your projects go to the ntfy app on your phone, where you can answer gates and questions. It needs no open port."),
				when(phone.Phone != nil, plain("This takes the place of the phone that is paired now."))),
			section("What the server will see",
				plain("Each project's name, the start of its goal, and every alert: gates' commands with their commits and files, and agents' questions. Known secrets are masked."),
				plain("It also sees the buttons. Whoever runs it, or learns your topic, can answer as your phone can."),
				inTheClear(server),
				when(phone.Unconfined, urgent("This project has no sandbox, so its agents could read the topic."))),
		),
		Fields: []protocol.Field{
			{Param: "server", Label: "Server", Kind: protocol.FieldText, Value: cmp.Or(server, protocol.DefaultPhoneServer)},
			{Param: "token", Label: "Access token, if the server needs one", Kind: protocol.FieldSecret},
			{Param: "approves", Label: MayApprove, Kind: protocol.FieldTick},
		},
		Accept: new(sending(protocol.MethodPairPhone, protocol.PairParams{}, protocol.Action{Name: "pairPhone", Label: "Show the code"})),
	}
}

func inTheClear(server string) protocol.Line {
	return when(strings.HasPrefix(server, "http://"), urgent("The address is not https, so anyone on the network between can read and answer too."))
}

// Subscribe is the screen that stays until the phone has answered its test.
func Subscribe(offer protocol.PhoneOffer) protocol.Screen {
	scan := section("", plain("Subscribe in the ntfy app. Then open the test notification, and press “%s”.", PairButton),
		plain("On Android, scan this code. Keep it to yourself: it is the key."))
	scan.QR = qr(offer.Link)
	isOwn := offer.Server != protocol.DefaultPhoneServer
	return protocol.Screen{
		Question: "Subscribe, and answer the test",
		Sections: sections(
			// The code fills a sidebar, so a warning below it would go unseen.
			section("", inTheClear(offer.Server),
				when(offer.TokenInButtons, urgent("Log in to the server in the app too. It takes no answer without your access token, so each button holds that."))),
			scan,
			section("", nonZero(plain("On an iPhone, press + in the app, and type this as the topic's name:"), code(offer.Topic),
				when(isOwn, plain("Then turn on “Use another server”, and type this as its address:")), when(isOwn, code(offer.Server)),
				plain("Press Subscribe."),
				when(isOwn, faint("An iPhone is told at once only by a server that has upstream-base-url set.")))...)),
		Awaits: new(sending(protocol.MethodAwaitPhone, protocol.Target{}, protocol.Action{Name: "awaitPhone", Label: "Waiting for the phone"})),
	}
}

// qr is empty for a link that is too long for a code.
func qr(link string) (rows []string) {
	symbol, err := qrcode.New(link, qrcode.Low)
	if err != nil {
		return nil
	}
	for _, modules := range symbol.Bitmap() {
		var row strings.Builder
		for _, isDark := range modules {
			row.WriteString(cmp.Or(when(isDark, "#"), "."))
		}
		rows = append(rows, row.String())
	}
	return rows
}

// PhonePaired says what a phone may do.
func PhonePaired(phone protocol.Phone) string {
	return fmt.Sprintf("Paired through %s. The phone may answer questions, and %s.", phone.Server, cmp.Or(when(phone.Approves, "approve or deny gates"), "deny gates but not approve them"))
}

// PhoneFacts says where a pairing stands.
func PhoneFacts(phone protocol.Phone) []protocol.Line {
	return nonZero(plain("%s", PhonePaired(phone)),
		when(phone.Unsent > 0, urgent("It has yet to get %s%s.", words.Count(phone.Unsent, "notification"), when(phone.SendError != "", ": "+phone.SendError))))
}

// PhoneTitle names a need among those of all the machine's runs.
func PhoneTitle(run protocol.RunView, need protocol.Need) string {
	return words.OnOneLine(fmt.Sprintf("AutoDev in %s: %s %s (%s)", filepath.Base(run.Root), need.Kind, need.ID, words.Cut(run.Goal, 60)))
}

// PhoneGate has the action first, on one line, so that nothing pushes a part of it out of sight. whyNot is why it has no Approve.
func PhoneGate(gate protocol.Need, whyNot string) string {
	card := Card(gate)
	lines := []string{when(whyNot != "", whyNot+" At your desk: "+card.Actions[0].Command), LongAction(gate.Action), words.OnOneLine(card.Summary), card.Escalation}
	for _, fact := range gateEffects(gate) {
		lines = append(lines, words.OnOneLine(fact.Text))
	}
	// Only an agent's reason may be cut. Any other text says more of what would be approved.
	isTerms := gate.Unproved || gate.From == protocol.System || strings.HasPrefix(gate.Text, words.LetsCredentialsGo)
	reason := cmp.Or(when(isTerms, gate.Text), words.Cut(gate.Text, phoneReasonChars))
	return strings.Join(nonZero(append(lines, when(reason != "", "\nWhy: "+words.Exact(reason)))...), "\n")
}

// PhoneQuestion lists the choices too, as a button shows only the start of its label.
func PhoneQuestion(need protocol.Need) string {
	card := Card(need)
	lines := []string{fmt.Sprintf("%s %s: %s", need.From, card.Verb, words.Cut(need.Text, 2*phoneReasonChars)), ""}
	for _, option := range need.Options {
		lines = append(lines, "• "+option)
	}
	return words.Exact(strings.Join(append(lines, "To answer in your own words: "+words.OnRun("autodev answer "+need.ID+` "your answer"`, need.AddedID)), "\n"))
}

// PhoneOutcome says what came of an answer.
func PhoneOutcome(receipt protocol.Receipt, err error) string {
	request, outcome := receipt.Request, received(receipt)
	if request.Kind == protocol.RequestAnswer {
		outcome = fmt.Sprintf("Answered %s: “%s”. %s", request.Item, words.OnOneLine(request.Text), whatFollows(receipt))
	}
	switch {
	case request.ID == "":
		return "Your answer was not taken: " + err.Error()
	case err != nil:
		return outcome + " " + words.Sentence(err.Error())
	}
	return outcome
}

// PhoneTooLate takes the place of a notification whose need was closed some other way.
func PhoneTooLate(item string) string {
	return item + " is no longer open, so an answer from here does nothing."
}

// PhoneResumed is for an answer that may have been stored before a crash. err is that of the start.
func PhoneResumed(item string, err error) string {
	text := "AutoDev was interrupted as it took your answer. " + item + " is closed, and the thread says how."
	if err != nil {
		text += " The run did not start: " + err.Error()
	}
	return text
}

// IsAnswered reports whether a run is still stopped for a gate or a question that has been settled.
func IsAnswered(run protocol.RunView) bool {
	return !run.Alive && (run.Status == protocol.Gated || run.Status == protocol.AwaitingUser) && !isBlocked(run)
}
