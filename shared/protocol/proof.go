package protocol

import "fmt"

const (
	// MaxCriteria is the most that a goal is turned into.
	MaxCriteria = 30
	// ProofTimeoutMin is how long one proof may take.
	ProofTimeoutMin = 10
	// NoExaminer is the config's examiner where it says false.
	NoExaminer = "false"
)

// CriterionState is how far a criterion is known to be met.
type CriterionState string

// The states of a criterion.
const (
	CriterionOpen CriterionState = "open"
	// CriterionProved means that AutoDev saw its proofs pass on the result, and on the base do what they must.
	CriterionProved CriterionState = "proved"
	// CriterionJudged means that the audit found it met, with no proof.
	CriterionJudged CriterionState = "judged"
	// CriterionUnproved means that it could be neither run nor judged here.
	CriterionUnproved CriterionState = "unproved"
	CriterionFailed   CriterionState = "failed"
)

// Criterion is one thing that must be true for the goal to be met.
type Criterion struct {
	ID   string `json:"id"`
	Text string `json:"text"`
	// Keeps marks behaviour that the base has already, and that must stay.
	Keeps bool           `json:"keeps,omitzero"`
	State CriterionState `json:"state"`
	// Why is what the audit said of it.
	Why string `json:"why,omitzero"`
	// Proofs is left out of a run's status.
	Proofs []ProofRecord `json:"proofs,omitzero"`
}

// OpenCriteria are the task's own, with ids that tell them from the goal's.
func (t Task) OpenCriteria() (list []Criterion) {
	for i, text := range t.Criteria {
		list = append(list, Criterion{ID: fmt.Sprint("t", i+1), Text: text, State: CriterionOpen})
	}
	return list
}

// Proof is a command that exits 0 if a criterion is met. No writer is shown one.
type Proof struct {
	Run string `json:"run"`
	// Files are laid over a scratch copy first, by their paths from the project's folder.
	Files map[string]string `json:"files,omitzero"`
}

// ProofRecord is what AutoDev has seen one proof do. The proof itself is in a file of its own.
type ProofRecord struct {
	Digest string `json:"digest"`
	// Run is its command.
	Run string `json:"run"`
	// By is the examiner or the audit.
	By Role `json:"by"`
	// Base is what it made of the files that the run began with, and Result of the latest done.
	Base   CheckResult  `json:"base"`
	Result *CheckResult `json:"result,omitzero"`
	// Refused means that on the result it failed for something that the sandbox refused.
	Refused bool `json:"refused,omitzero"`
	// Failures counts the dones that it has failed.
	Failures int `json:"failures,omitzero"`
	// Withdrawn is the audit's reason, if it no longer counts.
	Withdrawn string `json:"withdrawn,omitzero"`
}

// Criteria records the run's criteria from here on.
type Criteria struct {
	List []Criterion `json:"list"`
	// Proved is the tree of the open done, if every proof has just been run on it.
	Proved string `json:"proved,omitzero"`
	// Instructions, on a lane's thread, identifies the task as it read when the list was begun.
	Instructions string `json:"instructions,omitzero"`
}

// Exam records the end of one launch of the examiner.
type Exam struct {
	// Instructions identifies the goal and the user's corrections, as the examiner was shown them.
	Instructions string `json:"instructions"`
	// Criteria is absent if it left them as they were, failed with a Problem, or was Stopped with the run.
	Criteria  []Criterion  `json:"criteria,omitzero"`
	Questions []Assumption `json:"questions,omitzero"`
	Problem   string       `json:"problem,omitzero"`
	Stopped   bool         `json:"stopped,omitzero"`
	// Spent is the total of all the examiner's launches.
	Spent Spend `json:"spent"`
}

// Assumption is a question on the goal, and the answer that the criteria take for granted.
type Assumption struct {
	Text    string `json:"text"`
	Assumed string `json:"assumed"`
	// Options are the answers that it offers.
	Options []string `json:"options,omitzero"`
}

// Judgement is the audit's word on one criterion.
type Judgement struct {
	ID string `json:"id"`
	// Met is absent if the criterion could be neither run nor judged.
	Met *bool  `json:"met,omitzero"`
	Why string `json:"why,omitzero"`
}

// Yardstick is what a run did to the tests, fixtures and check settings that it began with.
type Yardstick struct {
	Files []YardstickFile `json:"files"`
	// Results are those of the checks with the base's versions of the files.
	Results []CheckResult `json:"results,omitzero"`
}

// YardstickFile is one of them that the run changed or deleted.
type YardstickFile struct {
	Change
	// Findings name the tests in it that were removed or turned off.
	Findings []string `json:"findings,omitzero"`
}

// Justification is the audit's reason why the goal calls for a change to the yardstick.
type Justification struct {
	Path string `json:"path"`
	Why  string `json:"why"`
}

// Proofs is the evidence that a run's work is done.
type Proofs struct {
	Criteria []Criterion `json:"criteria"`
	// Files holds each proof's, by its digest, if they were asked for.
	Files map[string]map[string]string `json:"files,omitzero"`
	// Justified and Screenshots are those of the audit that accepted the work.
	Justified   []Justification `json:"justified,omitzero"`
	Screenshots []string        `json:"screenshots,omitzero"`
}
