package rig

import (
	"archive/zip"
	"bytes"
	"io"
	"os/exec"
	"strings"
	"testing"
)

// PDFText reads a PDF as Poppler does, with one space between words. A complaint about the file fails the test.
func PDFText(t testing.TB, pdf string) string {
	t.Helper()
	if _, err := exec.LookPath("pdftotext"); err != nil {
		Missing(t, "pdftotext is not installed")
	}
	var complaints bytes.Buffer
	command := exec.CommandContext(t.Context(), "pdftotext", "-raw", "-", "-")
	command.Stdin, command.Stderr = strings.NewReader(pdf), &complaints
	text, err := command.Output()
	Equal(t, "pdftotext's complaints", complaints.String(), "")
	Must(t, err)
	return strings.Join(strings.Fields(string(text)), " ")
}

// Unzip returns the names of a zip's files, and their contents.
func Unzip(t testing.TB, archive string) (names, contents []string) {
	t.Helper()
	reader, err := zip.NewReader(strings.NewReader(archive), int64(len(archive)))
	Must(t, err)
	for _, file := range reader.File {
		opened, err := file.Open()
		Must(t, err)
		content, err := io.ReadAll(opened)
		Must(t, err)
		names, contents = append(names, file.Name), append(contents, string(content))
	}
	return names, contents
}
