"""The moderation console."""

from fastapi import APIRouter

router = APIRouter()
