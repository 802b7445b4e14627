"""Bans and word lists."""

from fastapi import APIRouter

router = APIRouter()
