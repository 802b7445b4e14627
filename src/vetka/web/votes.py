"""Votes and pins."""

from fastapi import APIRouter

router = APIRouter()
