"""What people are told, in which words, and how it reaches them: by mail or in a chat."""
