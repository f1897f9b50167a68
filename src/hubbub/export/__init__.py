"""Handing a trained system on: to results/, and to other tools."""
