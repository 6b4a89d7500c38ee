// Package crashpoint names the moments at which the crash suite kills the
// daemon. Without the build tag "crashpoints", reaching one does nothing.
package crashpoint

// A Point is a moment between two steps that must not depend on each other.
type Point string

// The points.
const (
	FileClaimed   Point = "file-claimed"
	BatchStored   Point = "batch-stored"
	Confirmed     Point = "confirmed"     // before the cursor moves
	RailResponded Point = "rail-answered" // before the response is recorded
	Recorded      Point = "recorded"      // before the ack
	InMigration   Point = "in-migration"  // after each batch
	InMove        Point = "in-move"       // after each table
	MoveCopied    Point = "move-copied"   // only the copy is fenced
	MoveFenced    Point = "move-fenced"   // both sides are
	InRetorno     Point = "in-retorno"
	WebhookSent   Point = "webhook-sent" // before it is marked as delivered

	FileStored       Point = "file-stored" // before the transaction that makes it
	FileMade         Point = "file-made"
	FileArchived     Point = "file-archived"
	FileStaged       Point = "file-staged"      // before its name is recorded
	StagingRecorded  Point = "staging-recorded" // before the rename
	FileRenamed      Point = "file-renamed"     // before the hand-over is recorded
	HandOverRecorded Point = "hand-over-recorded"
	DownloadRecorded Point = "download-recorded" // before the first byte
	FileWithdrawn    Point = "file-withdrawn"    // before the void is recorded

	RetornoStored Point = "retorno-stored"
	RecordsStored Point = "records-stored" // before any payment is judged
	Judged        Point = "judged"         // after each chunk, before the retorno counts as applied
)
