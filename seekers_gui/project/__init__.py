"""What a user can do with a project. Both front ends call only this."""
