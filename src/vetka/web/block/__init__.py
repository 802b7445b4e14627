"""The comments block."""

from fastapi import APIRouter

router = APIRouter()
