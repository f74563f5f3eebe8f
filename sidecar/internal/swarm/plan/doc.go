// Package plan decides a swarm. Its state is a fold of one log of acts, and it
// has no disk, clock, network or model. One machine is the case of one host.
//
// # To act
//
// Catch up with the log, calling [State.Apply] on each act. Fill in From, Host
// and TS, with Epoch for the lead or Attempt for a lane, and call
// [State.Admit]. Store the act that it returns under its Seq, only if that is
// free, and apply it; after a lost race, begin again. A refusal is a sentence
// for whoever asked. [ErrFenced] means that this lead, lane or host has been
// replaced and must stop; [ErrRepeated] that the log has the act's Key already.
// [State.Receipt] is what a tool says of an act that has just been applied.
//
// # What a host does
//
// It appends Team if the log is empty or the user confirmed a change, Resume
// if the user started the run, and its Offer: at the start, and whenever a
// reading or another run's lease changes it. It appends Lost for any host whose
// lease has lapsed. Then, after every act and at [State.Alarm]:
//
//  1. It appends what [State.Due] returns, until there is nothing. For a
//     Dispatch it leases the account first; if it cannot, it offers fewer slots.
//  2. It makes what it runs match [State.Work]. That is also all there is to
//     do after a crash.
//  3. It puts [State.Mail] on the thread of each lane, and of the lead, that
//     it runs, in the words of [Render], skipping any N that the thread has. A
//     thread that is new on this host gets [State.History]. Only a message that
//     Wakes ends a wait. When a turn has posted it appends Read, and Spent.
//  4. While the lead waits, [State.Status] gives the run's status.
//
// For a lane it appends Handoff when the account changes (to one of
// [State.Successors]), Escalate with the Action of a gate that is the user's to
// answer, Done once the checks pass and the work is committed (after Read),
// and always Exit when the engine has ended.
//
// For the lead it appends LeadDown when it cannot speak, Succession once the
// packet of a handover is written, Acceptance, and Release at the end. It
// refuses a done while [State.Unfinished].
//
// For each [Merge] that it is given, it appends a MergeStep: as the lead, if that is here.
//
// Before the config or an earlier approval allows a gated action, it asks
// [State.Denied]: only the user lifts a denial. It appends a Ruling for every
// verdict. It puts each check of a Plan through the shell gate before acting.
//
// [State.Timeline] only grows; its new marks are what the journal records.
package plan
