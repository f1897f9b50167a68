"""Kaldi's file formats, binaries and library."""
