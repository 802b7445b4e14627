"""Live updates."""

from fastapi import APIRouter

router = APIRouter()
