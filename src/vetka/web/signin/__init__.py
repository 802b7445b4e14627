"""Readers' sign-in."""

from fastapi import APIRouter

router = APIRouter()
