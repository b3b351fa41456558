//go:build otelcolklog

// The Makefile adds this file to the main package that ocb generates.

package main

import "github.com/klogscope/klogscope/internal/heap"

func init() { heap.SetFloor() }
