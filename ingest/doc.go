// Package ingest verifies a batch and stores it in the journal.
//
// A batch arrives in one of two ways, and both call [Acceptor.Accept]:
//
//   - inbox takes files from a folder;
//   - upload takes the body of POST /remittances, or a file from the console.
//
// Both take either format: see format/cnabfile and format/jsonbatch.
// [Inspect] reads a file without storing it.
package ingest
