// Package ingest verifies a batch and stores it in the journal.
//
// A batch comes through one of two doors, and both call [Acceptor.Accept]:
//
//   - inbox takes files from a folder;
//   - upload takes the body of POST /remittances, or a file from the console.
//
// Either door takes either format: see format/cnabfile and format/jsonbatch.
// [Inspect] reads a file without storing it.
package ingest
